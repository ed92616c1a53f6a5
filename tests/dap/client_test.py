"""Drives `ptxvm dap` with dap-python, which checks each answer against the protocol's types.

Usage: client_test.py PTXVM
"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from collections import deque
from pathlib import Path
from typing import Any

SKIPPED = 77

try:
    import dap
except ImportError:
    print("skipped: pip install dap-python==0.5.0")
    sys.exit(SKIPPED)

PTXVM = sys.argv.pop(1)
ROOT = Path(__file__).resolve().parents[2]
SHAPES = ROOT / "tests/session/kernels/shapes.ptx"
SPACES = ROOT / "tests/session/kernels/spaces.ptx"
SPINS = ROOT / "tests/session/kernels/spins.ptx"

LINES_PTX = """.version 8.0
.target sm_90
.address_size 64
.file 1 "/elsewhere/lines.cu"
.visible .entry lines() {
    .reg .u32 %a;
    .loc 1 2 5
    mov.u32 %a, 1;
    add.u32 %a, %a, 1;
    .loc 1 3 5
    add.u32 %a, %a, 1;
    .loc 1 4 1
    ret;
}
"""


class Editor(unittest.TestCase):
    def setUp(self) -> None:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PTXVM_")}
        self.adapter = subprocess.Popen(
            [PTXVM, "dap"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, env=environment
        )
        self.addCleanup(self.close)
        self.client = dap.Client("ptxvm")
        self.mend_client()
        self.inbox: deque[Any] = deque()
        self.output = ""
        self.assertTrue(self.expect("Initialized").supportsStepBack)
        self.expect("InitializedEvent")

    def mend_client(self) -> None:
        """Makes up for where the client departs from the protocol.

        It seeks a response's own fields in an empty body, misspells exceptionId, and wants breakpoints' ids as text.
        """
        handler = self.client.handler
        handle_response, handle_event = handler.handle_response, handler.handle_event

        def mend_response(response: Any) -> Any:
            body = response.body or response.model_dump()
            return handle_response(
                response.model_copy(update={"body": body | {"exceptionID": body.get("exceptionId")}})
            )

        def mend_event(event: Any) -> Any:
            event.body["hitBreakpointIds"] = [str(each) for each in event.body.get("hitBreakpointIds", [])]
            return handle_event(event)

        handler.handle_response, handler.handle_event = mend_response, mend_event

    def close(self) -> None:
        try:
            self.client.disconnect()
            self.adapter.communicate(bytes(self.client.send()), timeout=30)
            self.assertEqual(self.adapter.returncode, 0)
        finally:
            self.adapter.kill()

    def expect(self, kind: str) -> Any:
        """Sends what is pending, and returns the next message but for output, which must be of that class."""
        assert self.adapter.stdin and self.adapter.stdout
        self.adapter.stdin.write(self.client.send())
        while True:
            while not self.inbox:
                data = self.adapter.stdout.read(1 << 16)
                self.assertTrue(data, "the adapter has ended")
                self.inbox.extend(self.client.receive(data))
            message = self.inbox.popleft()
            if type(message).__name__ != "OutputEvent":
                self.assertEqual(type(message).__name__, kind, message)
                return message
            self.output += message.output

    def launch(self, program: Path, *words: str, **attributes: Any) -> None:
        self.client.send_request("launch", {"program": str(program), "args": words, **attributes})
        self.expect("LaunchDone")

    def start(self) -> None:
        self.client.configuration_done()
        self.expect("ConfigurationDone")

    def set_breakpoints(self, path: Path, *breakpoints: dict[str, Any]) -> Any:
        self.client.set_breakpoints({"path": str(path)}, list(breakpoints))
        return self.expect("SetBreakpointsResponse").breakpoints

    def stopped(self, reason: str) -> Any:
        """Returns the innermost frame."""
        self.stop = self.expect("StoppedEvent")
        self.assertEqual(self.stop.reason, reason)
        self.client.stack_trace(self.stop.threadId)
        self.frames = self.expect("StackTraceResponse").stackFrames
        return self.frames[0]

    def move(self, request: str, answer: str, reason: str, **arguments: Any) -> Any:
        getattr(self.client, request)(self.stop.threadId, **arguments)
        self.expect(answer)
        return self.stopped(reason)

    def scope(self, name: str, frame: int = 0) -> Any:
        self.client.scopes(self.frames[frame].id)
        return next(each for each in self.expect("ScopesResponse").scopes if each.name == name)

    def children(self, parent: Any) -> dict[str, Any]:
        self.client.variables(parent.variablesReference)
        return {variable.name: variable for variable in self.expect("VariablesResponse").variables}

    def evaluate(self, text: str, context: str = "watch", frame: int = 0) -> Any:
        self.client.evaluate(text, frame_id=self.frames[frame].id, context=context)
        return self.expect("EvaluateResponse").result

    def ended(self, status: int) -> None:
        self.assertEqual(self.expect("ExitedEvent").exitCode, status)
        self.expect("TerminatedEvent")

    def test_a_split_is_shown_and_undone(self) -> None:
        self.launch(SHAPES, "-k", "if_else", stopOnEntry=True)
        self.start()
        frame = self.stopped("entry")
        self.assertEqual((frame.name, frame.line, frame.source.path), ("if_else", 11, str(SHAPES)))
        self.assertEqual([self.move("next", "NextResponse", "step").line for _ in range(3)], [12, 13, 15])
        divergence = self.children(self.scope("Divergence"))
        self.assertEqual(divergence["active"].value, "lanes 0..15")
        self.assertIn("24", divergence["lanes 16..31"].value)
        self.assertEqual(divergence["stack #0"].value, "lanes 0..31, from the branch at line 13, join at line 26")
        self.assertIn("13", self.evaluate("why lane 17", "repl"))
        self.assertEqual(self.move("step_back", "StepBackDone", "step").line, 13)
        self.assertEqual(self.children(self.scope("Divergence"))["active"].value, "lanes 0..31")

    def test_a_condition_stops_one_warp_in_both_directions(self) -> None:
        self.launch(SPACES)
        good, bad = self.set_breakpoints(
            SPACES, {"line": 35, "condition": "%value % 100 == 33"}, {"line": 36, "condition": "%nothing"}
        )
        self.assertEqual((good.verified, good.line, bad.verified), (True, 36, False))
        self.start()
        self.stopped("breakpoint")
        self.assertEqual((self.stop.threadId, self.stop.hitBreakpointIds), (2, [str(good.id)]))
        self.move("continue_", "Continued", "breakpoint")
        self.assertEqual(self.evaluate("blockIdx.x"), "1")
        self.client.threads()
        self.assertEqual([thread.id for thread in self.expect("ThreadsResponse").threads], [3, 4])
        self.move("reverse_continue", "ReverseContinueDone", "breakpoint")
        self.assertEqual(self.evaluate("blockIdx.x"), "0")
        self.move("reverse_continue", "ReverseContinueDone", "entry")
        self.set_breakpoints(SPACES)
        self.client.continue_(1)
        self.expect("Continued")
        self.ended(0)
        self.assertIn("out", self.output)

    def test_breakpoints_may_come_before_the_launch(self) -> None:
        self.assertFalse(self.set_breakpoints(SPACES, {"line": 17})[0].verified)
        self.start()
        self.client.send_request("launch", {"program": SPACES.name, "cwd": str(SPACES.parent)})
        self.assertTrue(self.expect("BreakpointEvent").breakpoint.verified)
        self.expect("LaunchDone")
        self.assertEqual(self.stopped("breakpoint").line, 17)

    def test_registers_are_read_and_set_by_lane(self) -> None:
        self.launch(SPACES, "--block", "32", stopAtExit=True)
        self.client.set_function_breakpoints([{"name": "WRITE"}])
        self.expect("SetFunctionBreakpointsResponse")
        self.start()
        self.stopped("breakpoint")
        value = self.children(self.scope("Registers"))["%value"]
        self.assertEqual(self.children(value)["lane 7"].value, "7")
        self.client.set_variable(value.variablesReference, "lane 7", "70 + 7")
        self.assertEqual(self.expect("SetVariableResponse").value, "77")
        self.move("step_in", "StepInDone", "step")
        out = self.children(self.children(self.scope("Buffers"))["out"])
        self.assertEqual([out[f"[{i}]"].value for i in (6, 7, 8)], ["6", "77", "8"])

    def test_a_write_to_a_buffer_is_watched(self) -> None:
        self.launch(SPACES, stopOnEntry=True)
        self.start()
        self.stopped("entry")
        out = self.children(self.scope("Buffers"))["out"]
        self.client.send_request("dataBreakpointInfo", {"name": "[115]", "variablesReference": out.variablesReference})
        self.client.set_data_breakpoints([{"dataId": self.expect("DataBreakpointInfoResponse").dataId}])
        self.assertTrue(self.expect("SetDataBreakpointsResponse").breakpoints[0].verified)
        self.move("continue_", "Continued", "data breakpoint")
        self.assertEqual(self.stop.threadId, 6)

    def test_each_call_is_a_frame(self) -> None:
        self.launch(SHAPES, "-k", "recursion")
        self.client.set_function_breakpoints([{"name": "LEAVE"}])
        self.expect("SetFunctionBreakpointsResponse")
        self.start()
        self.stopped("breakpoint")
        self.assertEqual([frame.name for frame in self.frames], ["descend"] * 3 + ["recursion"])
        self.assertEqual(self.evaluate("%n", frame=1), "1: 0, 2..31: 1")
        self.move("step_out", "StepOutDone", "step")
        self.assertEqual(len(self.frames), 3)

    def test_source_lines_are_shown_and_stepped(self) -> None:
        with tempfile.TemporaryDirectory(suffix=" a folder") as name:
            folder = Path(name).resolve()
            (folder / "lines.ptx").write_text(LINES_PTX)
            (folder / "lines.cu").write_text("void lines() {\n    a = 2;\n    a++;\n}\n")
            self.launch(folder / "lines.ptx")
            self.assertTrue(self.set_breakpoints(folder / "lines.cu", {"line": 3})[0].verified)
            self.start()
            frame = self.stopped("breakpoint")
            self.assertEqual((frame.source.path, frame.line), (str(folder / "lines.cu"), 3))
            self.assertEqual(self.move("step_back", "StepBackDone", "entry").name, "lines, PTX line 8")
            frame = self.move("next", "NextResponse", "step", granularity="instruction")
            self.assertEqual(frame.name, "lines, PTX line 9")

    def test_a_fault_is_an_exception(self) -> None:
        self.launch(ROOT / "ptx-samples/out_of_bounds.ptx")
        self.start()
        self.stopped("exception")
        self.client.exception_info(self.stop.threadId)
        self.assertEqual(self.expect("ExceptionInfoResponse").exceptionID, "out-of-bounds")
        self.client.continue_(self.stop.threadId)
        self.expect("Continued")
        self.ended(3)

    def test_what_the_kernel_prints_is_output(self) -> None:
        hello = ROOT / "ptx-samples/hello.ptx"
        self.launch(hello, noDebug=True)
        self.start()
        self.ended(0)
        self.assertEqual(self.output, subprocess.check_output([PTXVM, "run", hello, "--seed", "0"], text=True))

    def test_a_long_run_answers_and_can_be_paused(self) -> None:
        self.launch(SPINS, "-k", "slow_producer", "--block", "1", "4000000000")
        self.start()
        self.client.threads()
        self.client.pause(self.expect("ThreadsResponse").threads[0].id)
        self.expect("Paused")
        self.assertEqual(self.stopped("pause").name, "slow_producer")

    def test_slips_are_refused_with_a_reason(self) -> None:
        slips: list[tuple[str, Any, str]] = [
            ("next", {"threadId": 1}, "needs a launch"),
            ("launch", {}, "program"),
            ("launch", {"program": "absent.ptx"}, "absent.ptx"),
            ("launch", {"program": str(SPACES), "args": "--block 1"}, "list of words"),
            ("restartFrame", {}, "not supported"),
        ]
        for command, arguments, reason in slips:
            self.client.send_request(command, arguments)
            self.assertIn(reason, self.expect("ErrorResponse").message)
        self.launch(SPACES)
        for command, arguments in [("stackTrace", {"threadId": 7}), ("variables", {"variablesReference": 9})]:
            self.client.send_request(command, arguments)
            self.expect("ErrorResponse")


class Wire(unittest.TestCase):
    def test_a_malformed_message_ends_it_with_the_cause(self) -> None:
        for data, cause in [
            (b"Length: 2\r\n\r\n{}", b"Content-Length"),
            (b"Content-Length: 9\r\n\r\n{}", b"ends within"),
            (b"Content-Length: 2\r\n\r\n[]", b"not a JSON object"),
        ]:
            result = subprocess.run([PTXVM, "dap"], input=data, capture_output=True, check=False)
            self.assertEqual((result.returncode, result.stdout), (1, b""))
            self.assertIn(cause, result.stderr)

    def test_the_manifest_lists_the_launch_attributes_of_the_help(self) -> None:
        manifest = json.loads((ROOT / "tools/dap/vscode/package.json").read_text())
        help_text = subprocess.check_output([PTXVM, "dap", "--help"], text=True)
        for attribute in manifest["contributes"]["debuggers"][0]["configurationAttributes"]["launch"]["properties"]:
            self.assertIn(f"\n  {attribute} ", help_text)


if __name__ == "__main__":
    unittest.main()
