"""The script that an agent's engine runs as a hook.

It passes stdin to the agent's daemon, and answers as told. It runs as a file, and imports nothing
of clikae's.
"""

import _socket
import sys

if __name__ == "__main__":
    line = _socket.socket(_socket.AF_UNIX)
    line.connect(sys.argv[1])
    line.sendall(sys.stdin.buffer.read())
    line.shutdown(_socket.SHUT_WR)
    answer = b"".join(iter(lambda: line.recv(65536), b""))
    code = int(answer[:1] or b"1")
    (sys.stderr if code else sys.stdout).buffer.write(answer[1:])
    sys.exit(code)
