export const Backtrail = async ({ directory }) => {
  const tell = (event, session, more) => hook("opencode", event, { session_id: session, cwd: directory, ...more });
  const begun = new Set();
  const compacted = new Set();
  const held = new Map(); // what was said before a call, until there is a result to carry it

  const start = (session) => {
    const source = compacted.delete(session) ? "compact" : begun.has(session) ? null : "startup";
    begun.add(session);
    return source && tell("session-start", session, { source });
  };

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = joined(typed.map((part) => part.text));
      const text = joined([await start(sessionID), await tell("prompt", sessionID, { prompt })]);
      // Parts are ordered by id, and a synthetic one is not shown as the user's words.
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}b`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      // Other changes can be told from their arguments afterwards, and one that fails has no result.
      if (!/^(bash|write|apply_patch)$/.test(tool)) return;
      const text = await tell("pre-tool", sessionID, { tool_name: tool, tool_input: args });
      if (text) held.set(callID, text);
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      const before = held.get(callID);
      held.delete(callID);
      if (typeof result?.output !== "string") return;
      const ending = result.metadata?.exit ? { error: result.output } : { tool_response: result.output };
      const call = { tool_name: tool, tool_input: args, ...ending };
      result.output = joined([result.output, await start(sessionID), before, await tell("post-tool", sessionID, call)]);
    },

    "experimental.session.compacting": async ({ sessionID }) => {
      await tell("pre-compact", sessionID);
    },

    event: async ({ event }) => {
      if (event.type === "session.compacted") compacted.add(event.properties.sessionID);
      if (event.type === "session.idle") await tell("stop", event.properties.sessionID);
    },
  };
};
