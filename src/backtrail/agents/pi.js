export default function (pi) {
  const tell = (event, ctx, more) =>
    hook("pi", event, { session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, ...more });
  // How the session began, until the first event whose reply can reach the model.
  let pending = null;
  const held = new Map(); // what was said before a call, until there is a result to carry it

  const start = (ctx) => {
    const source = pending;
    pending = null;
    return source && tell("session-start", ctx, { source });
  };

  pi.on("session_start", ({ reason }) => {
    pending = { resume: "resume", reload: "resume", fork: "fork" }[reason] ?? "startup";
  });

  pi.on("session_compact", () => {
    pending = "compact";
  });

  pi.on("before_agent_start", async ({ prompt }, ctx) => {
    const content = joined([await start(ctx), await tell("prompt", ctx, { prompt })]);
    if (content) return { message: { customType: "backtrail", content, display: false } };
  });

  pi.on("tool_call", async ({ toolName, toolCallId, input }, ctx) => {
    if (!/^(bash|edit|write)$/.test(toolName)) return;
    held.set(toolCallId, await tell("pre-tool", ctx, { tool_name: toolName, tool_input: input }));
  });

  pi.on("tool_result", async ({ toolName, toolCallId, input, content, isError }, ctx) => {
    const output = joined(content.map((block) => block.text));
    const call = { tool_name: toolName, tool_input: input, [isError ? "error" : "tool_response"]: output };
    const text = joined([await start(ctx), held.get(toolCallId), await tell("post-tool", ctx, call)]);
    held.delete(toolCallId);
    if (text) return { content: [...content, { type: "text", text }] };
  });

  pi.on("session_before_compact", async (_, ctx) => void (await tell("pre-compact", ctx)));
  pi.on("agent_end", async (_, ctx) => void (await tell("stop", ctx)));
}
