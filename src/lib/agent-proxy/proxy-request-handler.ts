import { randomUUID } from "node:crypto";
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import type { AgentToken } from "@/protocol/agents";
import { getStringAtPath } from "@/protocol/json";
import type { ApiFormatName } from "@/protocol/xray";
import type { RequestBody } from "../api-formats/request-body";
import type { RecordingService } from "../recordings/recording-service";
import type { InFlightRequestRegistry } from "./in-flight-request-registry";
import type { RequestApprovalService } from "./request-approval-service";
import type { RequestForwarder } from "./request-forwarder";
import { identifyRequest } from "./request-identity";
import { MAX_MODEL_NAME_CHARACTERS } from "./requested-model";
import type { SessionlessThreadResolver, ThreadAssignment } from "./sessionless-thread-resolver";

export interface AuthenticatedAgent {
  token: AgentToken;
  secret: string;
  project: string;
}

const FORWARDED_HEADERS = /^(accept|user-agent|anthropic-(version|beta)|openai-beta)$/;
const RELAYED_HEADERS = /^(content-type|x-generation-id|(x-)?request-id)$/;

const pickHeaders = (headers: OutgoingHttpHeaders, namePattern: RegExp) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => namePattern.test(name)));

/** Handles an agent's request: identifies its thread, waits for approval if required, and forwards it. */
export class ProxyRequestHandler {
  constructor(
    private readonly dependencies: {
      approvalService: RequestApprovalService;
      forwarder: RequestForwarder;
      inFlightRequests: InFlightRequestRegistry;
      recordings: RecordingService;
      sessionlessThreads: SessionlessThreadResolver;
    },
  ) {}

  /**
   * Forwards `body` and relays the reply to `response`. If the request is not accepted, rejects without writing to
   * `response`.
   */
  async handleRequest(
    { token, secret, project: requestedProject }: AuthenticatedAgent,
    formatName: ApiFormatName,
    body: RequestBody,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> {
    const { approvalService, forwarder, inFlightRequests, recordings, sessionlessThreads } = this.dependencies;
    const {
      threadId: sessionThreadId,
      requestGroup,
      project,
      origin,
    } = identifyRequest(token, requestedProject, request.headers, body);
    const { threadId, recordResponse }: ThreadAssignment = sessionThreadId
      ? { threadId: sessionThreadId }
      : sessionlessThreads.assignThread(token.id, formatName, body);
    const id = randomUUID();
    const modelId = getStringAtPath(body.parseMember("model")).slice(0, MAX_MODEL_NAME_CHARACTERS);
    const initialState = {
      id,
      threadId,
      generationId: id,
      tokenId: token.id,
      lane: requestGroup,
      modelId,
      windowTokens: 0,
    };
    const recording = recordings.startRecording(origin, initialState);
    recording.recordClientRequest(formatName, body.bytes);
    const abortController = new AbortController();
    const { signal } = abortController;
    response.on("close", () => response.writableEnded || abortController.abort());

    const requestPromise = inFlightRequests.trackRequest(id, token.id, abortController, recording, async () => {
      const name = project ?? token.name;
      const approvedRequest = await approvalService.resolveRequest({
        id,
        threadId,
        requestGroup,
        name,
        token,
        secret,
        formatName,
        body,
        recording,
        signal,
      });
      const headers = { ...pickHeaders(request.headers, FORWARDED_HEADERS), "x-session-id": threadId };
      const attribution = {
        purpose: "agent",
        generationId: id,
        conversationId: threadId,
        source: token.name,
        project,
      } as const;
      const query = /\?[\w=&.-]*$/.exec(request.url ?? "")?.[0] ?? "";
      await forwarder.forwardRequest({
        ...approvedRequest,
        formatName,
        query,
        headers,
        attribution,
        recording,
        signal,
        openClientStream: (upstreamResponse) =>
          response.writeHead(200, {
            ...pickHeaders(upstreamResponse.headers, RELAYED_HEADERS),
            "cache-control": "no-store, no-transform",
            "x-accel-buffering": "no",
          }),
      });
    });
    await requestPromise.finally(() => recordResponse?.(recording.isDone ? recording.getResponseBody() : undefined));
  }
}
