// A model for pi that needs no key or server. It plays the responses in the
// JSON file SCRIPTED_RESPONSES, and appends each request that it gets to the
// JSONL file SCRIPTED_REQUESTS. It writes the path of the current session file
// to SCRIPTED_SESSION. Select it with --model scripted/model.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import {
	type FauxContentBlock,
	type FauxResponseFactory,
	type ToolCall,
	fauxAssistantMessage,
	fauxProvider,
	fauxText,
	fauxThinking,
	fauxToolCall,
} from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

/** One assistant message; testkit.Response is the same in Go. */
interface Response {
	thinking?: string;
	text?: string;
	calls?: { tool: string; args?: ToolCall["arguments"] }[];
	error?: string;
}

function required(name: string): string {
	const value = process.env[name];
	if (!value) throw new Error(`${name} is not set`);
	return value;
}

function play(response: Response, requests: string): FauxResponseFactory {
	return (request) => {
		appendFileSync(requests, `${JSON.stringify(request)}\n`);
		if (response.error) return fauxAssistantMessage([], { stopReason: "error", errorMessage: response.error });
		const calls = response.calls ?? [];
		const content: FauxContentBlock[] = [];
		if (response.thinking) content.push(fauxThinking(response.thinking));
		if (response.text) content.push(fauxText(response.text));
		content.push(...calls.map((call) => fauxToolCall(call.tool, call.args ?? {})));
		return fauxAssistantMessage(content, { stopReason: calls.length > 0 ? "toolUse" : "stop" });
	};
}

export default function scripted(pi: ExtensionAPI): void {
	const requests = required("SCRIPTED_REQUESTS");
	const responses: Response[] = JSON.parse(readFileSync(required("SCRIPTED_RESPONSES"), "utf8")) ?? [];
	// The request that nobody expected is the one a failing test wants to see.
	responses.push({ error: "the script has no more responses" });

	const faux = fauxProvider({ provider: "scripted", models: [{ id: "model" }] });
	faux.setResponses(responses.map((response) => play(response, requests)));
	pi.registerProvider(faux.provider);

	pi.on("session_start", (_event, ctx) => {
		writeFileSync(required("SCRIPTED_SESSION"), ctx.sessionManager.getSessionFile() ?? "");
	});
}
