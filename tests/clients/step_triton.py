"""Steps forwards and back over a wgmma of use_triton.py's product: step_triton.py PTXVM"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ptxvm = sys.argv[1]
with tempfile.TemporaryDirectory() as folder:
    client = [sys.executable, Path(__file__).with_name("use_triton.py")]
    subprocess.run([ptxvm, "exec", "--capture", folder, "-k", "matmul", "--dump-ptx", folder, *client], check=True)
    (ptx,) = (text for path in Path(folder).glob("*.ptx") if "wgmma.mma_async" in (text := path.read_text()))
    first = re.search(r"wgmma\.mma_async\S*\s*\{\s*(%\w+)", ptx)
    line, shown = ptx.count("\n", 0, first.start()) + 1, f"print {first[1]}"
    script = [f"break {line}", "continue", shown, "step 12", shown, "back 12", shown, "step 12", shown]
    script += ["delete 1", "continue", "reverse-continue"]
    session = [ptxvm, "debug", "--json", *Path(folder).glob("*.ptxcap")]
    output = subprocess.run(session, input="\n".join(script), capture_output=True, text=True, check=True).stdout

_, stop, before, on, after, back, undone, again, redone, _, end, start = map(json.loads, output.splitlines())
assert stop["line"] == back["line"] == line and on["line"] == again["line"] > line, output
assert before["values"] == undone["values"] != after["values"] == redone["values"], output
assert (end["stop"], start["stop"]) == ("exit", "start"), output
