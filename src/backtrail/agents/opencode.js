export const Backtrail = async ({ directory }) => {
  const tell = (event, session, more) => hook("opencode", event, { session_id: session, cwd: directory, ...more });
  const begun = new Set();
  const compacted = new Set();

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

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (typeof result?.output !== "string") return;
      const ending = result.metadata?.exit ? { error: result.output } : { tool_response: result.output };
      const call = { tool_name: tool, tool_input: args, ...ending };
      result.output = joined([result.output, await start(sessionID), await tell("post-tool", sessionID, call)]);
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
