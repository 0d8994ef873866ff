// Written by "todosync hook install opencode", which replaces any file that has this line.
//
// Connects OpenCode to todosync. It passes a session's newest messages to
// "todosync hook opencode" and delivers the answers; every decision is made there.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { Plugin } from "@opencode-ai/plugin";
import type { Message, Part } from "@opencode-ai/sdk";

const INSTALLED: { program: string; flags: string[] } = {"program":"todosync","flags":[]};

const PROTOCOL = 1;
const TOOLS = ["todowrite", "plan_exit"];
/** How many messages are sent unless todosync asks for more. */
const NEWEST = 20;
const TIMEOUT_MS = 6_000;
/** How long OpenCode is spared another wait after a call has timed out. */
const REST_MS = 60_000;

interface Answer {
	/** Asks for the same call again, with this many messages. */
	wanted?: number;
	systemMessage?: string;
	/** Absent if the call failed, or the model may have lost its briefing. */
	hookSpecificOutput?: { additionalContext: string };
}

interface Session {
	hadPrompt?: boolean;
	isInformed?: boolean;
	/** The newest summary, and what todosync said after it. */
	summary?: string;
	afterSummary?: Part;
}

function run(payload: object, cwd: string): Promise<Answer> {
	// A path that was right on another machine gives way to the PATH.
	const program = isAbsolute(INSTALLED.program) && existsSync(INSTALLED.program) ? INSTALLED.program : "todosync";
	return new Promise<string>((resolve, reject) => {
		const options = { cwd, timeout: TIMEOUT_MS, killSignal: "SIGKILL", windowsHide: true } as const;
		const child = execFile(program, ["hook", "opencode", ...INSTALLED.flags], options, (error, output) => (error ? reject(error) : resolve(output)));
		child.stdin?.on("error", () => {}).end(JSON.stringify(payload));
	}).then((output) => JSON.parse(output) ?? {});
}

/** Leaves out the bulk: files, diffs, thinking, and other tools' calls. */
function withoutBulk({ info, parts }: { info: Message; parts: Part[] }) {
	const isKept = (part: Part) => part.type === "text" || (part.type === "tool" && TOOLS.includes(part.tool));
	return { info: { ...info, summary: info.summary === true }, parts: parts.map((part) => (isKept(part) ? part : { type: part.type })) };
}

/** Returns text that the model reads and the user is not shown. Parts are sorted by id. */
function partAfter({ id, sessionID, messageID }: Part, text: string): Part {
	return { id: `${id}t`, sessionID, messageID, type: "text", text, synthetic: true };
}

export const Todosync: Plugin = async ({ client, directory, worktree }) => {
	const sessions = new Map<string, Session>();
	const sessionOf = (id: string) => sessions.get(id) ?? sessions.set(id, {}).get(id)!;
	let queue: Promise<unknown> = Promise.resolve();
	let [complained, restUntil] = [false, 0];

	function notify(message: string): void {
		client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
		client.app.log({ body: { service: "todosync", level: "warn", message } }).catch(() => {});
	}

	function complain(cause: string): undefined {
		if (!complained) notify(`todosync: ${cause}; nothing is mirrored until it runs`);
		complained = true;
	}

	async function ask(id: string, facts: object, limit = NEWEST): Promise<Answer> {
		const [session, messages] = await Promise.all([
			client.session.get({ path: { id }, throwOnError: true }),
			client.session.messages({ path: { id }, query: { limit }, throwOnError: true }),
		]);
		const payload = { version: PROTOCOL, worktree, session: session.data, limit, messages: messages.data.map(withoutBulk), ...facts };
		const answer = await run(payload, directory);
		if (answer.systemMessage) notify(answer.systemMessage);
		complained = false;
		return answer.wanted && answer.wanted > limit ? ask(id, facts, answer.wanted) : answer;
	}

	/** Waits for work that never fails, but not past the timeout. */
	function awhile<T>(work: Promise<T>): Promise<T | undefined> {
		return new Promise((resolve) => {
			const timer = setTimeout(() => {
				restUntil = Date.now() + REST_MS;
				resolve(complain(`no answer in ${TIMEOUT_MS / 1000} s`));
			}, TIMEOUT_MS);
			void work.then(resolve).finally(() => clearTimeout(timer));
		});
	}

	/** Calls todosync after the calls before it, and returns what it has for the model. It never fails. */
	async function tell(event: string, id: string, more?: object): Promise<string | undefined> {
		const session = sessionOf(id);
		const facts = { event, hadPrompt: session.hadPrompt, isInformed: session.isInformed, ...more };
		session.hadPrompt ||= event === "prompt";
		let answer: Answer | undefined;
		if (Date.now() >= restUntil) {
			const asked = queue.then(() => ask(id, facts)).catch((error) => complain(error?.code === "ENOENT" ? "it is not on PATH" : `${error?.message}`));
			answer = await awhile((queue = asked));
		}
		const text = answer?.hookSpecificOutput?.additionalContext;
		if (event === "prompt" || text === undefined) session.isInformed = text !== undefined;
		return text;
	}

	return {
		async "chat.message"({ sessionID }, { parts }) {
			const text = await tell("prompt", sessionID, { prompt: parts.map((part) => (part.type === "text" ? part : { type: part.type })) });
			if (text && parts.length > 0) parts.push(partAfter(parts.at(-1)!, text));
		},
		async "tool.execute.after"(call, result) {
			const text = TOOLS.includes(call.tool) && (await tell("tool", call.sessionID, { call }));
			if (text) result.output += `\n\n${text}`;
		},
		// A compaction in the middle of a turn is followed by no prompt, and this hook's changes are not stored.
		async "experimental.chat.messages.transform"(_input, { messages }) {
			const summary = messages.findLast(({ info }) => info.role === "assistant" && info.summary)?.info;
			if (!summary) return;
			const session = sessionOf(summary.sessionID);
			if (session.summary !== summary.id) {
				session.summary = summary.id;
				const text = await tell("compacted", summary.sessionID);
				const last = messages.findLast(({ info }) => info.role === "user")?.parts.at(-1);
				session.afterSummary = text && last ? partAfter(last, text) : undefined;
			}
			const part = session.afterSummary;
			if (part) messages.find(({ info }) => info.id === part.messageID)?.parts.push(part);
		},
		async event({ event }) {
			if (event.type === "session.idle") await tell("idle", event.properties.sessionID);
		},
		// OpenCode does not wait for an event's handler, and "opencode run" exits once the turn has ended.
		async dispose() {
			if (Date.now() >= restUntil) await awhile(queue);
		},
	};
};
