"""A worker that saves its arguments and variables in the folder RECORDS, and prints a few lines. It needs no PyTorch.

With the argument `fail-once`, it fails in the first attempt.
"""

import json
import os
import socket
import sys
from pathlib import Path

rank, attempt = os.environ["RANK"], os.environ["TORCHELASTIC_RESTART_COUNT"]
with socket.create_connection((os.environ["MASTER_ADDR"], os.environ["MASTER_PORT"]), timeout=60) as store:
    record = {"arguments": sys.argv, "variables": dict(os.environ), "host": socket.gethostname()}
Path(os.environ["RECORDS"], f"{attempt}.{rank}").write_text(json.dumps(record))
for stream in sys.stdout, sys.stderr:
    for fruit in "apple", "pear, plum", "fig":
        stream.write(f"said {rank} {attempt} {fruit}\n")
        stream.flush()
if "fail-once" in sys.argv and attempt == "0":
    sys.exit(3)
