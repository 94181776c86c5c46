import { notifyManager, QueryClient, type QueryKey } from "@tanstack/react-query";
import { fetchJson } from "./http-client";
import { retryWithBackoff } from "./retry";

// Renders a state change before the next input event, so that a second click finds a submit button disabled.
notifyManager.setScheduler((callback) => queueMicrotask(callback));

/**
 * The shared TanStack Query client. It is passed to each hook, because a provider would add the library to the initial
 * bundle. Without a provider, queries do not refetch on focus or reconnect; change events invalidate them instead.
 */
export const queryClient = new QueryClient({
  defaultOptions: {
    // `gcTime: 0` discards unobserved data, so that a reopened page never shows stale data. `networkMode: "always"`
    // ignores `navigator.onLine`, which can be false while the server is reachable. `defineQuery` does the retries.
    queries: { gcTime: 0, networkMode: "always", retry: false },
    mutations: { gcTime: 0, networkMode: "always" },
  },
});

/** The first element of a query key. All queries of a resource are invalidated together. */
export type Resource =
  | "approval"
  | "backup"
  | "context"
  | "conversation"
  | "export"
  | "import"
  | "keyUsage"
  | "project"
  | "projectConversations"
  | "push"
  | "recordings"
  | "recordingSnapshot"
  | "reservations"
  | "search"
  | "security"
  | "tokens"
  | "usage";

export interface ApiQuery<Data> {
  queryKey: readonly [Resource, ...unknown[]];
  queryFn: (context: { signal: AbortSignal }) => Promise<Data>;
  /**
   * Cache lifetime of unobserved data. Set only if change events keep the data current, so that a component may render
   * the cached data before its own request completes.
   */
  gcTime?: number;
  refetchInterval?: number;
}

/**
 * Defines a query that calls `fetchData` after `debounceMs` and retries network failures. A key change or an unmount
 * aborts it, even during the delay.
 */
export function defineQuery<Data>(
  queryKey: ApiQuery<Data>["queryKey"],
  fetchData: (signal: AbortSignal) => Promise<Data>,
  debounceMs = 0,
): ApiQuery<Data> {
  const queryFn = async ({ signal }: { signal: AbortSignal }) => {
    await new Promise((resolve) => setTimeout(resolve, debounceMs));
    const data = await retryWithBackoff(() => fetchData(signal), signal);
    if (data === undefined) throw signal.reason;
    return data;
  };
  return { queryKey, queryFn };
}

interface JsonQueryOptions {
  body?: object;
  debounceMs?: number;
  /** Server state that the response depends on but the request omits. It is part of the query key. */
  dependencies?: unknown;
}

/** Defines a query for the JSON response of `path`. Sends a POST request if `body` is set. */
export const defineJsonQuery = <Data>(
  resource: Resource,
  path: string,
  { body, debounceMs, dependencies }: JsonQueryOptions = {},
) => defineQuery([resource, path, body, dependencies], (signal) => fetchJson<Data>(path, { body, signal }), debounceMs);

export function setQueryData<Data>({ queryKey }: ApiQuery<Data>, data: Data): void {
  queryClient.setQueryData(queryKey, data);
}

/** Refetches the queries of `resource`, and aborts their requests in flight, whose responses may predate the change. */
export function invalidateResource(resource: Resource): void {
  // `invalidateQueries` alone does not abort the first request of a query.
  void queryClient.cancelQueries({ queryKey: [resource] });
  void queryClient.invalidateQueries({ queryKey: [resource] });
}

/**
 * Refetches each query of `resource` after its in-flight request has completed. Use it for a frequently changing
 * resource, where `invalidateResource` would abort every request on a slow connection.
 */
export function invalidateResourceWhenIdle(resource: Resource): void {
  // With `cancelRefetch: false`, a call during a request only waits for that request.
  const refetchQuery = (queryKey: QueryKey) =>
    queryClient.invalidateQueries({ queryKey, exact: true }, { cancelRefetch: false });
  for (const { queryKey, state } of queryClient.getQueryCache().findAll({ queryKey: [resource] }))
    void refetchQuery(queryKey).then(() => (state.fetchStatus === "idle" ? undefined : refetchQuery(queryKey)));
}

/** Sends a request that changes `resource`, and invalidates its queries if the request succeeds. */
export async function mutateResource<ResponseBody = void>(
  resource: Resource,
  ...requestArguments: Parameters<typeof fetchJson>
): Promise<ResponseBody> {
  const responseBody = await fetchJson<ResponseBody>(...requestArguments);
  invalidateResource(resource);
  return responseBody;
}
