let place = {};
let begun = false;

const tell = (event, { conversationId, agentId, parentAgentId }, more) =>
  hook("cline", event, {
    session_id: place.session?.sessionId ?? conversationId,
    agent_id: parentAgentId ? agentId : undefined,
    cwd: place.workspaceInfo?.rootPath ?? process.cwd(),
    ...more,
  });

const context = (texts) => (joined(texts) ? { appendContext: joined(texts) } : undefined);

export default {
  name: "backtrail",
  manifest: { capabilities: ["hooks"] },

  setup(_, given) {
    place = given ?? {};
    begun = false;
  },

  hooks: {
    async beforeRun({ snapshot }) {
      const source = snapshot.messages.some(({ role }) => role === "assistant") ? "resume" : "startup";
      const opening = !begun && (await tell("session-start", snapshot, { source }));
      begun = true;
      const said = snapshot.messages.findLast(({ role }) => role === "user")?.content ?? [];
      const prompt = joined(said.map((part) => part.text)).replace(/<\/?user_input[^>]*>/g, "");
      return context([opening, await tell("prompt", snapshot, { prompt })]);
    },

    async beforeTool({ snapshot, toolCall: { toolName }, input }) {
      if (!/^(run_commands|editor|apply_patch)$/.test(toolName)) return;
      return context([await tell("pre-tool", snapshot, { tool_name: toolName, tool_input: input })]);
    },

    async afterTool({ snapshot, toolCall, input, result }) {
      // One call may read several files or run several commands, and each of those has an outcome of its own.
      const outcomes = [result.output].flat().map((each) => (typeof each === "object" && each) || { result: each });
      const printed = (list) => joined(list.flatMap((each) => [each.error, each.result]).filter(isText));
      const error = printed(outcomes.filter((each) => result.isError || each.success === false));
      const ending = error ? { error } : { tool_response: printed(outcomes) };
      return context([await tell("post-tool", snapshot, { tool_name: toolCall.toolName, tool_input: input, ...ending })]);
    },

    async afterRun({ snapshot }) {
      await tell("stop", snapshot);
    },
  },
};

function isText(value) {
  return typeof value === "string";
}
