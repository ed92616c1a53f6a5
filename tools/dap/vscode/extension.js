// A manifest can only name an adapter inside its own folder, so this names the ptxvm of the user's settings.
const vscode = require("vscode");

exports.activate = (context) => {
    const createDebugAdapterDescriptor = () =>
        new vscode.DebugAdapterExecutable(vscode.workspace.getConfiguration("ptxvm").get("path"), ["dap"]);
    context.subscriptions.push(
        vscode.debug.registerDebugAdapterDescriptorFactory("ptxvm", { createDebugAdapterDescriptor }),
    );
};
