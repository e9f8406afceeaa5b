// Calls server-filesystem and server-everything through the gateway, with an official TypeScript client.
// Arguments: the client's major version, the protocol's version, the gateway, the token, the served folder.
import assert from "node:assert/strict";

const [major, version, gateway, token, folder] = process.argv.slice(2);

async function connect(server) {
  const url = new URL(`/mcp/${server}`, gateway);
  const http = { requestInit: { headers: { Authorization: `Bearer ${token}` } } };
  const info = { name: "interop", version: "1" };
  if (major === "1") {
    const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
    const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
    const [client, transport] = [new Client(info), new StreamableHTTPClientTransport(url, http)];
    await client.connect(transport);
    assert.equal(transport.protocolVersion, version);
    return { client, call: (name, args, options) => client.callTool({ name, arguments: args }, undefined, options) };
  }
  const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  const client = new Client(info, version < "2026" ? { supportedProtocolVersions: [version] } : { versionNegotiation: { mode: "auto" } });
  await client.connect(new StreamableHTTPClientTransport(url, http));
  assert.equal(client.getNegotiatedProtocolVersion(), version);
  return { client, call: (name, args, options) => client.callTool({ name, arguments: args }, options) };
}

const files = await connect("files");
assert.ok((await files.client.listTools()).tools.some((tool) => tool.name === "write_file"));
const path = `${folder}/${major}-${version}.txt`;

// The test approves the write once this has printed the link.
const written = await files.call("write_file", { path, content: "Grüße\n" }, { onprogress: (progress) => console.log(progress.message) });
assert.ok(!written.isError, JSON.stringify(written));
assert.deepEqual((await files.call("read_text_file", { path })).structuredContent, { content: "Grüße\n" });
assert.equal((await files.call("read_text_file", { path: `${folder}/large.txt` })).content[0].text.length, 20_000_000);
const denied = await files.call("read_text_file", { path: `${folder}/.env` });
assert.ok(denied.isError);
assert.match(denied.content[0].text, /secret_file/);
assert.match((await files.call("read_text_file", { path: `${folder}/a/../large.txt` })).content[0].text, /ambiguous_path/);
await files.client.close();

for (const server of ["everything", "everything-http"]) {
  const { client, call } = await connect(server);
  await client.listTools(); // so that the client checks results against their schemas
  assert.equal((await call("echo", { message: "hello" })).content[0].text, "Echo: hello");
  assert.ok((await call("get-tiny-image", {})).content.some((part) => part.type === "image"));
  assert.equal(typeof (await call("get-structured-content", { location: "Chicago" })).structuredContent.temperature, "number");
  assert.doesNotMatch((await call("get-env", {})).content[0].text, new RegExp(`ASSENT_|${token}`));
  const steps = [];
  await call("trigger-long-running-operation", { duration: 0.6, steps: 3 }, { onprogress: ({ progress }) => steps.push(progress) });
  assert.deepEqual(steps, [1, 2, 3]);
  await assert.rejects(call("trigger-long-running-operation", { duration: 5, steps: 5 }, { signal: AbortSignal.timeout(200) }));
  assert.equal((await call("get-sum", { a: 1.5, b: 2 })).content[0].text, "The sum of 1.5 and 2 is 3.5.");
  await client.close();
}
process.exit(0);
