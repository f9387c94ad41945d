// Starts `brcc lsp` for Brook files.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const settings = vscode.workspace.getConfiguration("brook");
  client = new LanguageClient(
    "brook",
    "Brook",
    { command: settings.get("brcc"), args: ["lsp", ...settings.get("flags")] },
    {
      documentSelector: [{ language: "brook" }],
      synchronize: {
        fileEvents: vscode.workspace.createFileSystemWatcher(
          "**/{*.br,*.bri,*.brh,*.brhi,*.h,*.hpp,compile_flags.txt}",
        ),
      },
    },
  );
  return client.start();
};

exports.deactivate = () => client?.stop();
