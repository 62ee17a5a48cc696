"""A Pydantic AI program that writes its trace. Its arguments: URL FILE content|none PROMPT..."""

import sys

from opentelemetry.exporter.otlp.json.file.trace_exporter import FileSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from pydantic_ai import Agent, InstrumentationSettings, ModelRetry
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

url, file, content, *prompts = sys.argv[1:]
traces = TracerProvider()
traces.add_span_processor(SimpleSpanProcessor(FileSpanExporter(file)))
Agent.instrument_all(
    InstrumentationSettings(tracer_provider=traces, include_content=content == "content")
)
model = OpenAIChatModel("mock", provider=OpenAIProvider(base_url=url, api_key="fake.framework"))
agent = Agent(model, instructions="Answer about the weather.")


@agent.tool_plain
def weather(city: str) -> str:
    """The weather in a city."""
    if city == "Atlantis":
        raise ModelRetry("No such city.")
    return f"Sunny in {city}"


history = []
for prompt in prompts:
    history = agent.run_sync(prompt, message_history=history).all_messages()
traces.shutdown()
