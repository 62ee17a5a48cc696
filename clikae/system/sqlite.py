"""What every user of SQLite has to catch."""

import sqlite3

# SQLite quotes a damaged schema in its message, and Python then fails to decode the message.
SQLITE_ERRORS = (sqlite3.Error, UnicodeDecodeError)
