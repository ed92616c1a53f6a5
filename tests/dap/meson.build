# The client is dap-python, from PyPI. Without it the test is skipped.
test('dap', python, args: ['-B', files('client_test.py'), ptxvm_exe], timeout: 120)
