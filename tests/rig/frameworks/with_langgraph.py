"""A LangGraph program that writes its trace. Its arguments: URL FILE content|none PROMPT..."""

import os
import sys

from langchain_core.tools import ToolException, tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from opentelemetry.exporter.otlp.json.file.trace_exporter import FileSpanExporter
from opentelemetry.instrumentation.genai.langchain import LangChainInstrumentor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

url, file, content, *prompts = sys.argv[1:]
if content == "content":
    os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "SPAN_ONLY"
traces = TracerProvider()
traces.add_span_processor(BatchSpanProcessor(FileSpanExporter(file)))
LangChainInstrumentor().instrument(tracer_provider=traces)


@tool
def weather(city: str) -> str:
    """The weather in a city."""
    if city == "Atlantis":
        raise ToolException("No such city.")
    return f"Sunny in {city}"


model = ChatOpenAI(model="mock", base_url=url, api_key="fake.framework").bind_tools([weather])


def answer(state):
    return {"messages": model.invoke([("system", "Answer about the weather."), *state["messages"]])}


graph = StateGraph(MessagesState)
graph.add_node("answer", answer)
graph.add_node("tools", ToolNode([weather], handle_tool_errors=True))
graph.add_edge(START, "answer")
graph.add_conditional_edges("answer", tools_condition)
graph.add_edge("tools", "answer")
agent = graph.compile(checkpointer=InMemorySaver())
for prompt in prompts:
    agent.invoke({"messages": [("user", prompt)]}, {"configurable": {"thread_id": "1"}})
traces.shutdown()
