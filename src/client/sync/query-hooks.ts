import { keepPreviousData, skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { toApiError } from "../api/http-client";
import { queryClient, type ApiQuery } from "../api/query-client";
import { startQueryInvalidation } from "./query-invalidation";

// Runs when the first lazily loaded component imports this module, and so before any query exists.
startQueryInvalidation();

const DISABLED_QUERY = { queryKey: [], queryFn: skipToken } as const;

const getErrorMessage = (error: Error | null) => (error ? toApiError(error).message : undefined);

/**
 * Observes `query`, or sends no request if it is null. `data` is retained while the next response loads, even for
 * another key, and is undefined after an error, such as for a deleted resource.
 */
export function useApiQuery<Data>(query: ApiQuery<Data> | null) {
  const { data, dataUpdatedAt, error, isFetching, isFetchedAfterMount, isPlaceholderData } = useQuery<Data>(
    { ...(query ?? DISABLED_QUERY), placeholderData: keepPreviousData },
    queryClient,
  );
  // A closed sheet stays mounted until the next one opens, so a reopened sheet finds its old response in the cache.
  const isOutdated = !isFetchedAfterMount && !isPlaceholderData && !query?.gcTime;
  return {
    data: error || isOutdated ? undefined : data,
    dataUpdatedAt,
    errorMessage: isOutdated ? undefined : getErrorMessage(error),
    isFetching,
  };
}

/** Tracks the state of the latest call of `mutationFn`. */
export function useApiMutation<Data, Variables = void>(mutationFn: (variables: Variables) => Promise<Data>) {
  const mutation = useMutation({ mutationFn }, queryClient);
  return { ...mutation, errorMessage: getErrorMessage(mutation.error) };
}
