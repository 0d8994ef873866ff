// A stand-in for plannotator's pi extension, written from a description of what
// it does that others can see: its tools, session entries, event, ticks and todos.
//
//   /plannotator     enter the planning phase
//   /approve PATH    approve a plan as the browser does, while pi is idle
//
// STANDIN_MODE=external hands the plan on; STANDIN_MIRROR=1 mirrors it into .pi/todos.
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";

const STEP = /^[-*][ \t]*\[([ xX])\][ \t]+(\S.*)$/gm;

interface Todo {
	id: string;
	title: string;
	tags: string[];
	status: string;
	created_at: string;
	assigned_to_session?: string;
}

const parse = (plan: string) => [...plan.matchAll(STEP)].map((match) => ({ text: match[2].trim(), done: match[1] !== " " }));

export default function plannotator(pi: ExtensionAPI): void {
	let path = "";
	let steps: ReturnType<typeof parse> = [];
	const enter = (phase: string) => pi.appendEntry("plannotator", { phase, lastSubmittedPath: path || null });

	// A step is known by its number alone, and its title and status are forced.
	function mirror(ctx: ExtensionContext): void {
		if (!process.env.STANDIN_MIRROR) return;
		const dir = join(ctx.cwd, ".pi", "todos");
		const files = readdirSync(dir).filter((name) => name.endsWith(".md"));
		const existing = files.map((name) => {
			const content = readFileSync(join(dir, name), "utf8");
			const end = content.indexOf("\n}") + 2;
			return { todo: JSON.parse(content.slice(0, end)) as Todo, body: content.slice(end) };
		});
		steps.forEach((step, i) => {
			const tags = ["plannotator", `plannotator:plan:${path}`, `plannotator:step:${i + 1}`];
			const [title, status] = [`${i + 1}. ${step.text}`, step.done ? "done" : "open"];
			const found = existing.findLast(({ todo }) => todo.tags.includes(tags[1]) && todo.tags.includes(tags[2]));
			if (found?.todo.title === title && found.todo.status === status) return;
			const todo: Todo = found?.todo ?? {
				...{ id: randomBytes(4).toString("hex"), title, tags, status },
				...{ created_at: new Date(Date.now() + i).toISOString(), assigned_to_session: ctx.sessionManager.getSessionId() },
			};
			Object.assign(todo, { title, status }, step.done && { assigned_to_session: undefined });
			writeFileSync(join(dir, `${todo.id}.md`), JSON.stringify(todo, null, 2) + (found?.body ?? `\n\nPlan step ${i + 1} from \`${path}\`.\n`));
			ctx.ui.notify(`stand-in wrote ${status} ${title}`);
		});
	}

	function approve(ctx: ExtensionContext, planPath: string, inBrowser: boolean): void {
		path = planPath;
		const plan = readFileSync(join(ctx.cwd, path), "utf8");
		if (process.env.STANDIN_MODE === "external") {
			pi.appendEntry("plannotator-handoff", { planFilePath: path });
			pi.events.emit("plannotator:plan-approved", { cwd: ctx.cwd, planFilePath: path, planContent: plan });
			return enter("idle");
		}
		steps = parse(plan);
		mirror(ctx);
		pi.appendEntry("plannotator-execute", { lastSubmittedPath: path, approvedPlan: inBrowser ? plan : undefined });
		enter("executing");
	}

	function markDone(ctx: ExtensionContext, number: number): boolean {
		if (!steps[number - 1]) return false;
		steps[number - 1].done = true;
		const plan = readFileSync(join(ctx.cwd, path), "utf8");
		const texts = (list: typeof steps) => list.map((step) => step.text).join("\n");
		if (texts(parse(plan)) === texts(steps)) {
			let i = 0;
			writeFileSync(join(ctx.cwd, path), plan.replace(STEP, (line) => (steps[i++].done ? line.replace("[ ]", "[x]") : line)));
		}
		mirror(ctx);
		return true;
	}

	pi.registerCommand("plannotator", { handler: async () => enter("planning") });
	pi.registerCommand("approve", { handler: async (args, ctx) => approve(ctx, args, true) });
	pi.registerTool({
		name: "plannotator_submit_plan",
		label: "Submit plan",
		description: "Approve a plan without review",
		parameters: Type.Object({ filePath: Type.String() }),
		async execute(_id, params, _signal, _onUpdate, ctx) {
			approve(ctx, params.filePath, false);
			return { content: [{ type: "text", text: "approved" }], details: { approved: true } };
		},
	});
	pi.registerTool({
		name: "plannotator_mark_done",
		label: "Mark done",
		description: "Mark a step as done",
		parameters: Type.Object({ step: Type.Number() }),
		async execute(_id, { step }, _signal, _onUpdate, ctx) {
			return { content: [{ type: "text", text: "marked" }], details: markDone(ctx, step) ? { completed: true, step } : { completed: false } };
		},
	});
	pi.on("turn_end", ({ message }, ctx) => {
		if (message.role !== "assistant") return;
		const text = message.content.map((block) => (block.type === "text" ? block.text : "")).join("\n");
		for (const [, step] of text.matchAll(/\[DONE:(\d+)\]/gi)) markDone(ctx, Number(step));
	});
}
