// Calls todosync's MCP tool through the official TypeScript client.
//
//   node mcp-client.ts BINARY CALLS
//
// CALLS is a JSON array of the tool's arguments. They are all sent at once, and
// what the server said is printed as one JSON object.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [binary, script] = process.argv.slice(2);
const calls: Record<string, unknown>[] = JSON.parse(script);

const client = new Client({ name: "todosync-test", version: "1" });
await client.connect(new StdioClientTransport({ command: binary, args: ["mcp"] }));
const server = client.getServerVersion()?.name;
const { tools } = await client.listTools();
const results = await Promise.all(calls.map((call) => client.callTool({ name: "todo", arguments: call })));
await client.close();

console.log(JSON.stringify({ server, tools, results }));
