"""What the keys do. A flow is a coroutine that asks its questions, calls `ops`, and reports.

Each takes the board and the selected row. The table of actions names them as `module.function`.
"""
