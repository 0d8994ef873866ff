// Written by "todosync hook install pi", which replaces any file that has this line.
//
// Connects pi to todosync. It passes pi's events to "todosync hook pi" and
// carries out the answers; every decision is made there.
import { spawn } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import type { ExtensionAPI, ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";

const INSTALLED: { program: string; flags: string[] } = {"program":"todosync","flags":[]};

const PROTOCOL = 1;
const TIMEOUT_MS = 6_000;
const POLL_MS = 200;
const BRIEFING = "todosync-briefing";
/** How long pi is spared another wait after todosync has hung. */
const REST_MS = 60_000;

interface Answer {
	version: number;
	/** Opaque; sent back with the next event. */
	state?: unknown;
	widget?: string[];
	notify?: string;
	entries?: { customType: string; data: unknown }[];
	check?: string;
	reminder?: string;
	briefing?: string;
	tools?: Tool[];
	watch?: { files: string[]; channels: string[] };
	result?: { text: string; details?: unknown; isError?: boolean };
}

interface Tool extends Pick<ToolDefinition, "name" | "label" | "description" | "promptSnippet" | "parameters"> {
	/** Its part of the system prompt. */
	prompt: string;
	/** Set if the tool waits for another process. It is then called outside the queue. */
	timeoutMs?: number;
}

class Hung extends Error {}

/** The sessions that are open in this process. A sub-agent may share its parent's. */
const open = ((globalThis as { todosyncSessions?: Set<ExtensionAPI> }).todosyncSessions ??= new Set());

/** Runs one hook call. It settles within the timeout, whatever the process does. */
function run(event: string, payload: object, cwd: string, timeoutMs: number, signal?: AbortSignal): Promise<Answer> {
	return new Promise((resolve, reject) => {
		const input = JSON.stringify(payload);
		// A path that was right on another machine gives way to the PATH.
		const program = isAbsolute(INSTALLED.program) && existsSync(INSTALLED.program) ? INSTALLED.program : "todosync";
		const child = spawn(program, ["hook", "pi", event, ...INSTALLED.flags], { cwd, signal, stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
		const timer = setTimeout(() => {
			child.kill(); // lets it release its locks
			setTimeout(() => child.kill("SIGKILL"), 2_000).unref();
			child.stdin.destroy();
			child.stdout.destroy();
			child.unref();
			reject(new Hung(`todosync gave no answer in ${timeoutMs / 1000} s`));
		}, timeoutMs);
		let output = "";
		child.stdout.setEncoding("utf8").on("data", (chunk) => (output += chunk));
		child.stdin.on("error", () => {}).end(input);
		child.on("error", (error: NodeJS.ErrnoException) => {
			clearTimeout(timer);
			reject(error.code === "ENOENT" ? new Error("todosync is not on PATH") : error);
		});
		child.on("close", () => {
			clearTimeout(timer);
			const answer = attempt((): Answer => JSON.parse(output));
			if (answer?.version === PROTOCOL) resolve(answer);
			else reject(new Error("todosync gave an answer that this extension cannot read"));
		});
	});
}

function attempt<T>(work: () => T): T | undefined {
	try {
		return work();
	} catch {
		return undefined;
	}
}

/** What todosync needs to know of pi. */
function describe(pi: ExtensionAPI, ctx: ExtensionContext) {
	const manager = ctx.sessionManager;
	const [file, leaf, branch] = [manager.getSessionFile(), manager.getLeafId(), manager.getBranch()];
	const plannotator = branch.findLast((entry) => entry.type === "custom" && entry.customType === "plannotator");
	const newest = branch.findLast((entry) => entry.type === "compaction" || (entry.type === "custom_message" && entry.customType === BRIEFING));
	const saved = file && leaf && existsSync(file);
	return {
		version: PROTOCOL,
		session: { id: manager.getSessionId(), ...(saved ? { file, leaf } : { entries: [manager.getHeader(), ...branch] }) },
		lastReply: branch.findLast((entry) => entry.type === "message" && entry.message.role === "assistant")?.timestamp,
		plannotator: plannotator?.type === "custom" ? plannotator.data : undefined,
		tools: Object.fromEntries(pi.getAllTools().map((tool) => [tool.name, fieldsOf(tool.parameters)])),
		lacksBriefing: newest?.type !== "custom_message",
		activeTools: pi.getActiveTools(),
		columns: ctx.mode === "tui" ? process.stdout.columns : undefined,
	};
}

function fieldsOf(schema: unknown): string[] {
	return Object.keys((schema as { properties?: object } | undefined)?.properties ?? {});
}

/** Changes when a watched file does, or when a request comes or goes. */
function fingerprint(watch: Answer["watch"]): string {
	const list = (dir: string) => attempt(() => readdirSync(dir)) ?? [];
	const stamp = (file: string) => {
		const stat = attempt(() => statSync(file, { throwIfNoEntry: false }));
		return [stat?.ino, stat?.size, stat?.mtimeMs];
	};
	const requests = (root: string) => list(root).flatMap((channel) => list(join(root, channel, "requests")));
	return JSON.stringify([watch?.files.map(stamp), watch?.channels.flatMap(requests), process.stdout.columns]);
}

export default function todosync(pi: ExtensionAPI): void {
	const prompts = new Map<string, string>();
	let last: Answer = { version: PROTOCOL };
	let queue: Promise<unknown> = Promise.resolve();
	let timer: NodeJS.Timeout | undefined;
	let [nested, closed, complained, restUntil, pending] = [false, false, false, 0, 0];
	// What todosync has been shown: the leaf at the last call, and at the last sync.
	let [seenFiles, seenLeaf, syncedLeaf]: (string | null | undefined)[] = [];

	function notify(ctx: ExtensionContext, message: string): void {
		if (ctx.hasUI) ctx.ui.notify(message, "warning");
		else console.error(message);
	}

	function apply(ctx: ExtensionContext, answer: Answer): void {
		for (const entry of answer.entries ?? []) pi.appendEntry(entry.customType, entry.data);
		for (const tool of answer.tools ?? []) register(tool);
		if (answer.notify) notify(ctx, answer.notify);
		if (answer.widget && answer.widget.join("\n") !== last.widget?.join("\n")) {
			ctx.ui.setWidget("todosync", answer.widget.length > 0 ? answer.widget : undefined);
		}
		last = { ...last, check: undefined, reminder: undefined, ...answer };
	}

	/** Calls todosync after the calls before it, since each needs the state that they leave. */
	function call(event: string, ctx: ExtensionContext, params?: unknown): Promise<Answer> {
		pending++;
		const result = queue.then(async () => {
			[seenFiles, seenLeaf] = [fingerprint(last.watch), ctx.sessionManager.getLeafId()];
			const answer = await run(event, { ...describe(pi, ctx), nested, state: last.state, params }, ctx.cwd, TIMEOUT_MS);
			if (!closed) apply(ctx, answer);
			[complained, restUntil] = [false, 0];
			return answer;
		});
		queue = result
			.catch((error) => {
				last = { ...last, check: undefined, reminder: undefined };
				if (error instanceof Hung) restUntil = Date.now() + REST_MS;
				if (!complained && !closed) attempt(() => notify(ctx, `${error.message}; nothing is mirrored until it runs`));
				complained = true;
			})
			.finally(() => pending--);
		return result;
	}

	/** Like call, but it never fails. */
	async function tell(event: string, ctx: ExtensionContext): Promise<void> {
		if (Date.now() >= restUntil) await call(event, ctx).catch(() => {});
	}

	async function sync(ctx: ExtensionContext): Promise<Answer> {
		const leaf = ctx.sessionManager.getLeafId();
		if (leaf !== syncedLeaf) await tell("sync", ctx);
		syncedLeaf = leaf;
		await queue;
		return last;
	}

	function register({ prompt, timeoutMs, ...tool }: Tool): void {
		if (prompts.has(tool.name)) return; // the user has excluded it
		prompts.set(tool.name, prompt);
		pi.registerTool({
			...tool,
			async execute(_id, params, signal, _onUpdate, ctx) {
				const { result, notify } = await (timeoutMs
					? run(tool.name, { ...describe(pi, ctx), params }, ctx.cwd, timeoutMs, signal)
					: call(tool.name, ctx, params));
				if (!result) throw new Error(notify ?? "todosync gave no result");
				return { content: [{ type: "text", text: result.text }], details: result.details, isError: result.isError };
			},
		});
	}

	/** Looks for changes made from outside, and starts a process only if there is one. */
	function startPolling(ctx: ExtensionContext): void {
		let previousLeaf: string | null;
		const poll = () => {
			// An approval in the browser comes while pi is idle; wait until its entries are all there.
			const leaf = ctx.sessionManager.getLeafId();
			const grown = ctx.isIdle() && leaf !== seenLeaf && leaf === previousLeaf;
			previousLeaf = leaf;
			if (pending === 0 && (grown || fingerprint(last.watch) !== seenFiles)) void tell("poll", ctx);
		};
		clearInterval(timer);
		timer = setInterval(() => attempt(poll), POLL_MS).unref();
	}

	pi.on("session_start", async (event, ctx) => {
		nested = event.reason === "startup" && open.size > 0;
		open.add(pi);
		await tell("start", ctx);
		startPolling(ctx);
	});
	pi.on("before_agent_start", async (event, ctx) => {
		const answer = Date.now() < restUntil ? undefined : await call("prompt", ctx, { prompt: event.prompt }).catch(() => undefined);
		const parts = pi.getActiveTools().flatMap((name) => prompts.get(name) ?? []);
		if (parts.length > 0) event.systemPromptOptions.sections.todosync = parts.join("\n\n");
		if (answer?.briefing) return { message: { customType: BRIEFING, content: answer.briefing, display: false } };
	});
	pi.on("context", async (event, ctx) => {
		const { reminder } = await sync(ctx);
		if (reminder) return { messages: [...event.messages, { role: "user", content: reminder, timestamp: Date.now() }] };
	});
	pi.on("turn_end", async (_event, ctx) => void (await sync(ctx)));
	pi.on("agent_before_settle", async (event, ctx) => {
		const { check } = await sync(ctx);
		if (!check || event.outcome !== "completed" || event.continue) return;
		return { entries: [...event.entries, { type: "custom_message", customType: "todosync-check", content: check, display: true }], continue: true };
	});
	pi.on("session_before_tree", (_event, ctx) => tell("poll", ctx));
	pi.on("session_tree", async (_event, ctx) => {
		syncedLeaf = undefined;
		await call("tree", ctx).catch(() => {});
	});
	pi.on("session_shutdown", async (_event, ctx) => {
		clearInterval(timer);
		open.delete(pi);
		if (ctx.sessionManager.getLeafId() !== seenLeaf || fingerprint(last.watch) !== seenFiles) await tell("sync", ctx);
		await queue;
		closed = true;
	});
}
