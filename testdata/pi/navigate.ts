// Gives tests what pi's RPC mode lacks: /goto ENTRY moves in the session tree.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function navigate(pi: ExtensionAPI): void {
	pi.registerCommand("goto", { handler: async (entry, ctx) => void (await ctx.navigateTree(entry)) });
}
