import { hash } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import type { AgentToken } from "@/protocol/agents";
import { getAtPath, getArrayAtPath, parseJson, getStringAtPath } from "@/protocol/json";
import { MAX_NAME_CHARACTERS } from "@/protocol/projects";
import { MAIN_REQUEST_GROUP } from "@/protocol/xray";
import { sanitizeText } from "../db/sanitize-text";
import type { RecordingOrigin } from "../recordings/turn-writer";
import type { RequestBody } from "../api-formats/request-body";
import { computeDigest } from "../api-formats/api-formats";

/** The thread, request group, project and recording source of a proxied request. */
interface RequestIdentity {
  /** Undefined if the client sends no session id. */
  threadId: string | undefined;
  requestGroup: string;
  project: string | null;
  origin: RecordingOrigin;
}

const CLIENT_NAMES_BY_USER_AGENT = {
  "claude-cli": "Claude Code",
  codex: "Codex",
  "Anthropic/": "Anthropic SDK",
  "OpenAI/": "OpenAI SDK",
};
const WORKING_DIRECTORY_PATTERN = /(?:Primary working directory: |<cwd>)([^"<\\]{1,500})/;
const MAX_TITLE_REQUEST_BYTES = 30_000;

/**
 * Appends `project` to `secret` in base64url. `spchat run` uses the token for this because it is the only setting that
 * every client transmits.
 */
export const appendProjectToToken = (secret: string, project: string) =>
  `${secret}.${Buffer.from(project).toString("base64url")}`;

export function splitCredential(credential: string): { secret: string; project: string } {
  const [secret = "", encodedProject = ""] = credential.split(".");
  return { secret, project: Buffer.from(encodedProject, "base64url").toString() };
}

/** Returns true if `body` is Claude Code's title request, which precedes the first turn of a session. */
function isTitleRequest(body: RequestBody): boolean {
  if (body.bytes.length > MAX_TITLE_REQUEST_BYTES || getArrayAtPath(body.parseMember("tools")).length > 0) return false;
  if (
    getArrayAtPath(body.parseMember("messages")).filter((message) => getStringAtPath(message, "role") !== "system")
      .length !== 1
  )
    return false;
  return (
    Object.keys(Object(getAtPath(body.parseMember("output_config"), "format", "schema", "properties"))).join() ===
    "title"
  );
}

export const createThreadId = (tokenId: string, sessionId: string) =>
  hash("sha256", `${tokenId} ${sessionId}`).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");

export function identifyRequest(
  token: AgentToken,
  requestedProject: string,
  headers: IncomingHttpHeaders,
  body: RequestBody,
): RequestIdentity {
  const getHeader = (name: string) => getStringAtPath(headers, name).slice(0, 200);
  const sessionId =
    getHeader("x-claude-code-session-id") ||
    getHeader("session-id") ||
    getHeader("x-session-id") ||
    getStringAtPath(parseJson(getStringAtPath(body.parseMember("metadata"), "user_id")), "session_id") ||
    getStringAtPath(body.parseMember("prompt_cache_key"));
  const subagentId =
    getHeader("x-claude-code-agent-id") || (getHeader("thread-id") !== sessionId && getHeader("thread-id"));
  const directoryName =
    requestedProject ||
    Buffer.from(WORKING_DIRECTORY_PATTERN.exec(body.source)?.[1] ?? "", "latin1")
      .toString()
      .split("/")
      .findLast(Boolean);
  const project = directoryName ? sanitizeText(directoryName.slice(0, MAX_NAME_CHARACTERS)) : null;
  const userAgent = getHeader("user-agent");
  const sourceName = project ?? token.name;
  return {
    threadId: sessionId ? createThreadId(token.id, sessionId) : undefined,
    requestGroup: subagentId
      ? `agent ${subagentId}`
      : getHeader("x-claude-code-session-id") && isTitleRequest(body)
        ? "title"
        : MAIN_REQUEST_GROUP,
    project,
    origin: {
      sourceName,
      sourceId: computeDigest(sourceName),
      isSure: project !== null,
      client:
        Object.entries(CLIENT_NAMES_BY_USER_AGENT).find(([prefix]) => userAgent.startsWith(prefix))?.[1] ??
        userAgent.replace(/[/ ].*/, ""),
    },
  };
}
