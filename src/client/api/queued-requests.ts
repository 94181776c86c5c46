import { createDurableStorage, type SharedFields, type StorageMapper } from "../storage/durable-storage";
import type { StoredRequest } from "../storage/stored-types";
import { showErrorToast } from "./error-reporting";
import { fetchJson } from "./http-client";
import { createMutation, defineMutationKind, type Mutation } from "./mutation-queue";

interface QueuedRequest extends Mutation {
  method: "POST" | "PATCH" | "DELETE";
  path: string;
  body?: object;
}

const copyRequest = ({ id, queuedAt, method, path, body }: SharedFields<QueuedRequest, StoredRequest>) => ({
  id,
  queuedAt,
  method,
  path,
  body,
});

export const requestMapper: StorageMapper<QueuedRequest, StoredRequest> = {
  toStored: copyRequest,
  fromStored: copyRequest,
};

/** Promise resolvers of the `enqueueRequest` callers, by mutation id. A request restored from storage has no entry. */
const resolversById = new Map<string, { resolve(responseBody: unknown): void; reject(error: unknown): void }>();

export const requestMutations = defineMutationKind<QueuedRequest>({
  storage: createDurableStorage("request.v2", requestMapper),
  getLockName: () => "requests",
  async send({ id, method, path, body }) {
    const responseBody = await fetchJson<unknown>(path, { method, body });
    resolversById.get(id)?.resolve(responseBody);
  },
  onRejected: ({ id }, error) => (resolversById.get(id)?.reject ?? showErrorToast)(error),
  onRemovedInOtherTab: ({ id }) => resolversById.get(id)?.resolve(undefined),
});

/**
 * Queues the idempotent `request` behind the earlier ones. Resolves with the response body, or with undefined if
 * another tab sent the request.
 */
export function enqueueRequest<ResponseBody = void>(
  request: Omit<QueuedRequest, keyof Mutation>,
): Promise<ResponseBody | undefined> {
  const mutation = createMutation();
  const resolvers = Promise.withResolvers<ResponseBody | undefined>();
  resolversById.set(mutation.id, resolvers);
  void requestMutations.enqueue({ ...mutation, ...request });
  return resolvers.promise.finally(() => resolversById.delete(mutation.id));
}
