import { formatCount } from "./format";

export const IMPORT_SOURCES = ["ChatGPT", "Claude"] as const;
export type ImportSource = (typeof IMPORT_SOURCES)[number];

export const MAX_IMPORT_BYTES = 10e9;
export const IMPORT_TOO_LARGE_MESSAGE = "That is over the limit of 10 GB for an import.";
/** An archive is uploaded in chunks of this size (4 MB), so that a dropped connection loses at most one chunk. */
export const IMPORT_CHUNK_BYTES = 4_000_000;

export interface ImportReport {
  /** Fraction of the input that has been read, from 0 to 1. */
  share: number;
  /** `added`, `extended`, `unchanged` and `empty` are conversation counts. */
  added: number;
  extended: number;
  unchanged: number;
  empty: number;
  messages: number;
  /** Number of files that a message references and that are missing from the archive or unreadable. */
  absentFiles: number;
  /** True if part of the archive itself is missing or unreadable. */
  incomplete?: boolean;
  faultCount: number;
  /** Messages of the first errors. `faultCount` is the total number. */
  faults: string[];
}

export const EMPTY_IMPORT_REPORT: ImportReport = {
  share: 0,
  added: 0,
  extended: 0,
  unchanged: 0,
  empty: 0,
  messages: 0,
  absentFiles: 0,
  faultCount: 0,
  faults: [],
};

export interface ImportState {
  /** Client-generated id of the import. */
  id: string;
  status: "running" | "done" | "failed";
  report: ImportReport;
  failure?: string;
}

export function formatImportReport({ added, extended, unchanged, empty, messages, absentFiles }: ImportReport): string {
  return [
    `Imported ${formatCount(added, "conversation")} and ${formatCount(messages, "message")}.`,
    extended && `Added to ${formatCount(extended, "conversation")}.`,
    unchanged && `Already here: ${formatCount(unchanged, "conversation")}.`,
    empty && `Left out as empty: ${formatCount(empty, "conversation")}.`,
    absentFiles && `Not in the export, or of a kind that cannot be attached: ${formatCount(absentFiles, "file")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export interface BackupStatus {
  last: { takenAt: number; bytes: number } | null;
  overdue: boolean;
}

export const EXPORT_FORMATS = {
  markdown: { extension: "md", mediaType: "text/markdown" },
  json: { extension: "json", mediaType: "application/json" },
};
export type ExportFormat = keyof typeof EXPORT_FORMATS;

export const createArchiveFileName = () => `spchat-${new Date().toISOString().slice(0, 16).replace(/[T:]/g, "-")}.zip`;
