"""An engine's hook: passes stdin to the agent's companion, and answers as told. Run as a file, with nothing loaded."""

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
