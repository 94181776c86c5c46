import type { ExportFormat, ImportState } from "@/protocol/import-export";
import { fetchFile } from "../fetch-file";
import { defineJsonQuery, queryClient, setQueryData, type ApiQuery } from "../query-client";

export const FULL_EXPORT_URL = "/api/export";

interface ImportResponse {
  /** State of the running or most recent import on the server. */
  state: ImportState | null;
}

export const importQuery = { ...defineJsonQuery<ImportResponse>("import", "/api/import"), gcTime: Infinity };

export const getImportState = () => queryClient.getQueryData<ImportResponse>(importQuery.queryKey)?.state;

/** Stores `state`, and aborts a request in flight, whose response may be older. */
export function setImportState(state: ImportState | null): void {
  void queryClient.cancelQueries({ queryKey: importQuery.queryKey });
  setQueryData(importQuery, { state });
}

/** Defines the query for a conversation's export file. Unlike other queries, it reports a network failure at once. */
export const getExportFileQuery = (conversationId: string, format: ExportFormat, fileName: string): ApiQuery<File> => ({
  queryKey: ["export", conversationId, format, fileName],
  queryFn: ({ signal }) =>
    fetchFile(`/api/conversations/${conversationId}/export?format=${format}`, { fileName, signal }),
});
