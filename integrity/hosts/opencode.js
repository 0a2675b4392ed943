// Written by `sidegraph install opencode`, which replaces any change made here.
// It hands OpenCode's events to `sidegraph hook`, and does nothing where Sidegraph is not installed.
import { execFile } from "node:child_process"

const TOOLS = new Set(["read", "edit", "multiedit", "write", "patch", "apply_patch", "grep", "bash"])

export const Sidegraph = async ({ directory, client } = {}) => {
  const sessions = new Map()

  const session = (id) => sessions.get(id) ?? sessions.set(id, { source: "resume" }).get(id)

  // Resolves to the hook's answer, or to {} whatever goes wrong.
  const hook = (verb, id, payload) =>
    new Promise((resolve, reject) => {
      const options = { cwd: directory, timeout: verb.endsWith("-start") ? 30000 : 20000, windowsHide: true }
      const child = execFile("sidegraph", ["hook", verb, "--host", "opencode"], options, (error, stdout) =>
        error ? reject(error) : resolve(stdout),
      )
      child.stdin.on("error", () => {})
      const { parent } = session(id)
      const who = parent ? { session_id: parent, agent_id: id } : { session_id: id }
      child.stdin.end(JSON.stringify({ ...who, cwd: directory, ...payload }))
    })
      .then((stdout) => JSON.parse(stdout) ?? {})
      .catch(() => ({}))

  const context = async (verb, id, payload) => {
    const { systemMessage: message, hookSpecificOutput } = await hook(verb, id, payload)
    if (message) client?.tui?.showToast({ body: { message, variant: "warning" } }).catch(() => {})
    return hookSpecificOutput?.additionalContext
  }

  // A start forgets what was delivered, so every other hook of the session waits for it.
  const started = (id) => {
    const state = session(id)
    const verb = state.parent && state.source === "startup" ? "subagent-start" : "session-start"
    return (state.map ??= context(verb, id, { source: state.source }))
  }

  // The reminder opens a turn of its own. That turn's end never reminds again.
  const remind = async (id) => {
    const state = session(id)
    const { turn } = state
    state.turn = undefined
    if (!turn || state.parent) return
    const { decision, reason } = await hook("stop", id, { stop_hook_active: false })
    if (decision !== "block" || !reason || state.turn) return
    state.reminder = reason
    const body = { ...turn, parts: [{ type: "text", text: reason }] }
    await client?.session?.promptAsync({ path: { id }, body })
  }

  return {
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID ?? properties?.info?.id
      if (type === "session.created") {
        Object.assign(session(id), { source: "startup", parent: properties.info?.parentID })
      }
      if (type === "session.compacted") Object.assign(session(id), { source: "compact", map: undefined })
      // A turn that failed, or that the person interrupted, gets no reminder.
      if (type === "session.error") session(id).turn = undefined
      if (type === "session.idle") await remind(id).catch(() => {})
      if (type === "session.deleted") sessions.delete(id)
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const prompt = typed.map((part) => part.text).join("\n")
      const state = session(sessionID)
      if (!prompt || prompt === state.reminder) return
      state.turn = { agent: message?.agent, model: message?.model }
      await started(sessionID)
      const text = await context("prompt", sessionID, { prompt })
      const last = typed.at(-1)
      if (text) parts.push({ ...last, id: `${last.id}s`, text, synthetic: true })
    },

    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      const map = sessionID && (await started(sessionID))
      if (map) output.system.push(map)
    },

    "tool.execute.after": async ({ tool, sessionID, args }, output) => {
      if (!TOOLS.has(tool) || typeof output?.output !== "string") return
      await started(sessionID)
      const text = await context("post-tool-use", sessionID, { tool_name: tool, tool_input: args })
      if (text) output.output += `\n\n${text}`
    },
  }
}
