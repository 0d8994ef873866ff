// Written by "todosync hook install pi", which replaces any file that has this line.
//
// Connects pi to todosync. It passes pi's events to "todosync hook pi" and
// carries out the answers; every decision is made there.
import { spawn } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import type { ExtensionAPI, ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { type AutocompleteItem, Text } from "@earendil-works/pi-tui";

const INSTALLED: { program: string; flags: string[] } = {"program":"todosync","flags":[]};

const PROTOCOL = 1;
const TIMEOUT_MS = 6_000;
const POLL_MS = 200;
const BRIEFING = "todosync-briefing";
/** How long pi is spared another wait after todosync has hung. */
const REST_MS = 60_000;
/** How many rows of the screen a tool's result takes until the user expands it. */
const FOLDED_ROWS = 8;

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
	/** A part of the system prompt that belongs to no tool. */
	instructions?: string;
	completions?: AutocompleteItem[];
	/** What /todosync prints, or asks. The chosen option's params are sent back. */
	say?: string;
	ask?: { title: string; options: { label: string; params: unknown }[] };
	tools?: Tool[];
	watch?: { files: string[]; channels: string[] };
	result?: { text: string; details?: unknown; isError?: boolean };
}

interface Tool extends Pick<ToolDefinition, "name" | "label" | "description" | "promptSnippet" | "parameters" | "defaultActive"> {
	/** Its part of the system prompt. */
	prompt: string;
	/** Set if the tool waits for another process. It is then called outside the queue. */
	timeoutMs?: number;
}

class Hung extends Error {}

/** What the copies of this file in one process know of each other. */
const shared = globalThis as {
	/** The copy that serves each open session, by id. A sub-agent may run in its parent's process. */
	todosyncServers?: Map<string, ExtensionAPI>;
	/** The copies from older versions, which never give way to another. */
	todosyncSessions?: Set<ExtensionAPI>;
};
const servers = (shared.todosyncServers ??= new Map());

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
		lastBriefing: newest?.type === "custom_message" ? newest.content : undefined,
		activeTools: pi.getActiveTools(),
		commands: pi.getCommands().flatMap((command) => (command.source === "extension" ? command.name : [])),
		mode: ctx.mode,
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

/** Draws a call as one line, and its result as the text that the model got. */
function renderers(name: string): Pick<ToolDefinition, "renderCall" | "renderResult"> {
	const plain = (text: string) => text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, " ");
	return {
		renderCall(args, theme) {
			// The arguments may be half streamed, or of any shape.
			const { action, id, status, subject, tasks } = (args ?? {}) as Record<string, unknown>;
			const words = [action, id && `#${id}`, status, subject, Array.isArray(tasks) && tasks.length > 0 && `${tasks.length} new`];
			return new Text(`${theme.fg("toolTitle", theme.bold(name))} ${theme.fg("muted", plain(words.filter(Boolean).join(" ")))}`, 0, 0);
		},
		renderResult(result, { expanded }, theme, context) {
			const lines = result.content.flatMap((block) => (block.type === "text" ? block.text.split("\n") : []));
			const whole = new Text(lines.map((line) => theme.fg(context.isError ? "error" : "toolOutput", plain(line))).join("\n"), 0, 0);
			function render(width: number) {
				const rows = whole.render(width);
				if (expanded || rows.length <= FOLDED_ROWS) return rows;
				const more = theme.fg("muted", `… ${rows.length - FOLDED_ROWS} more, `) + context.keyHint("app.tools.expand", "to expand");
				return [...rows.slice(0, FOLDED_ROWS), ...new Text(more, 0, 0).render(width)];
			}
			return { render, invalidate: () => whole.invalidate() };
		},
	};
}

export default function todosync(pi: ExtensionAPI): void {
	const prompts = new Map<string, string>();
	let last: Answer = { version: PROTOCOL };
	let queue: Promise<unknown> = Promise.resolve();
	let timer: NodeJS.Timeout | undefined;
	let [sessionId, nested, closed, complained, restUntil, pending] = ["", false, false, false, 0, 0];
	// What todosync has been shown: the leaf at the last call, and at the last sync.
	let [seenFiles, seenLeaf, syncedLeaf]: (string | null | undefined)[] = [];

	/** False if another copy acts for this session. An older one shows itself by sharing our event bus. */
	function serves(): boolean {
		let hasOlderCopy = false;
		const stop = pi.events.on("todosync:probe", () => void (hasOlderCopy = true));
		for (const older of shared.todosyncSessions ?? []) attempt(() => older.events.emit("todosync:probe", undefined));
		stop();
		return !hasOlderCopy && servers.get(sessionId) === pi;
	}

	function notify(ctx: ExtensionContext, message: string, level: "info" | "warning" = "warning"): void {
		if (ctx.hasUI) ctx.ui.notify(message, level);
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

	/** Like call, but it never fails, and does nothing in a copy that has given way. */
	async function tell(event: string, ctx: ExtensionContext, params?: unknown): Promise<Answer | undefined> {
		if (Date.now() >= restUntil && serves()) return call(event, ctx, params).catch(() => undefined);
	}

	/** Returns the briefing that is due, and leaves the check and the reminder in last. */
	async function sync(ctx: ExtensionContext): Promise<string | undefined> {
		const leaf = ctx.sessionManager.getLeafId();
		const answer = leaf === syncedLeaf ? undefined : await tell("sync", ctx);
		syncedLeaf = leaf;
		await queue;
		if (!serves()) last = { ...last, check: undefined, reminder: undefined };
		return answer?.briefing;
	}

	async function command(ctx: ExtensionContext, params: unknown): Promise<void> {
		complained = false; // the user has asked, so a failure is told again
		const { say, ask } = (await call("command", ctx, params).catch(() => undefined)) ?? {};
		if (say) notify(ctx, say, "info");
		const label = ask && (await ctx.ui.select(ask.title, ask.options.map((option) => option.label)));
		const chosen = ask?.options.find((option) => option.label === label);
		if (chosen) await command(ctx, chosen.params);
	}

	function register({ prompt, timeoutMs, ...tool }: Tool): void {
		if (prompts.has(tool.name)) return; // the user has excluded it
		prompts.set(tool.name, prompt);
		pi.registerTool({
			...tool,
			...renderers(tool.name),
			async execute(_id, params, signal, _onUpdate, ctx) {
				const { result, notify } = await (timeoutMs
					? run(tool.name, { ...describe(pi, ctx), nested, params }, ctx.cwd, timeoutMs, signal)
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
		sessionId = ctx.sessionManager.getSessionId();
		if (servers.has(sessionId)) return;
		nested = event.reason === "startup" && servers.size + (shared.todosyncSessions?.size ?? 0) > 0;
		servers.set(sessionId, pi);
		// A sub-agent in this process, and its shell, have no other way to name their parent.
		if (!nested) process.env.TODOSYNC_PI_SESSION = sessionId;
		if (!serves()) return;
		pi.registerCommand("todosync", {
			description: "Show the plan, choose one, tick a step, or hide the widget",
			getArgumentCompletions: (typed) => last.completions?.filter(({ value }) => value.startsWith(typed) && value !== typed) ?? null,
			handler: (args, ctx) => command(ctx, { args }),
		});
		await tell("start", ctx);
		startPolling(ctx);
	});
	pi.on("before_agent_start", async (event, ctx) => {
		const answer = await tell("prompt", ctx, { prompt: "prompt" in event ? event.prompt : undefined });
		const parts = [...pi.getActiveTools().map((name) => prompts.get(name)), last.instructions].filter(Boolean);
		if (parts.length > 0) event.systemPromptOptions.sections.todosync = parts.join("\n\n");
		if (answer?.briefing) return { message: { customType: BRIEFING, content: answer.briefing, display: false } };
	});
	// A change made in "context" would move pi's later system messages to the front, and so lose the cached prefix.
	pi.on("context_with_system", async (event, ctx) => {
		const content = [await sync(ctx), last.reminder].filter(Boolean).join("\n\n");
		if (content) return { messages: [...event.messages, { role: "user", content, timestamp: Date.now() }] };
	});
	pi.on("turn_end", async (event, ctx) => {
		const content = await sync(ctx);
		if (content) return { entries: [...event.entries, { type: "custom_message", customType: BRIEFING, content, display: false }] };
	});
	pi.on("agent_before_settle", async (event, ctx) => {
		await sync(ctx);
		if (!last.check || event.outcome !== "completed" || event.continue) return;
		return { entries: [...event.entries, { type: "custom_message", customType: "todosync-check", content: last.check, display: true }], continue: true };
	});
	pi.on("session_before_tree", async (_event, ctx) => void (await tell("poll", ctx)));
	pi.on("session_tree", async (_event, ctx) => {
		syncedLeaf = undefined;
		if (serves()) await call("tree", ctx).catch(() => {});
	});
	pi.on("session_shutdown", async (_event, ctx) => {
		clearInterval(timer);
		if (ctx.sessionManager.getLeafId() !== seenLeaf || fingerprint(last.watch) !== seenFiles) await tell("sync", ctx);
		await queue;
		if (servers.get(sessionId) === pi) servers.delete(sessionId);
		closed = true;
	});
}
