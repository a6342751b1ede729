// usage: copilot-runtime.mjs SDK MODEL_URL PROMPT
// One turn of the runtime behind VS Code's Copilot agent, set up as VS Code does. In the workbench it needs a sign-in.
const [entry, baseUrl, prompt] = process.argv.slice(2);
const sdk = await import(entry);

const client = new sdk.CopilotClient({ useLoggedInUser: false, env: process.env });
await client.start();
const session = await client.createSession({
  model: 'scripted',
  workingDirectory: process.cwd(),
  enableFileHooks: true,
  enableConfigDiscovery: true,
  provider: { type: 'openai', baseUrl },
  // The user refuses what a hook asks about, quoting the question, and allows the rest.
  onPermissionRequest: (request, call) =>
    request.kind === 'hook' ? { kind: 'reject', feedback: request.hookMessage } : sdk.approveAll(request, call),
});
await session.sendAndWait({ prompt }, 1_200_000);
await client.stop();
