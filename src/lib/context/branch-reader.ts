import type { ErrorDetails } from "@/protocol/errors";
import type { MessageTree } from "../conversations/message-tree";
import type { SummaryStore } from "../conversations/summary-store";
import type { MessageRow } from "../conversations/tables";
import type { Database } from "../db/database";
import type { FileStore } from "../files/file-store";
import type { SearchIndex } from "../search/search-index";
import type { ContextInput, HistoryMessage, RetainedMessage } from "./types";

interface RetainedRow {
  id: string;
  depth: number;
  role: MessageRow["role"];
  tokens: number;
  pinnedText: string | null;
  fileTokens: number;
  /** The file kind that the host rejected. Set only for a failed answer of the requested model. */
  rejectedFileKind: ErrorDetails["rejectedFileKind"] | null;
}

/** The data that `compileContext` needs about the path from a root to one message. */
interface Branch extends Pick<
  ContextInput,
  "retainedMessages" | "iterateHistory" | "findSummary" | "findRelevantMessages"
> {
  /** The sum of `fileTokens` over all messages on the path. */
  fileTokens: number;
}

export class BranchReader {
  private readonly firstRetainedDepthQuery;
  private readonly retainedQuery;

  constructor(
    private readonly deps: {
      db: Database;
      messageTree: MessageTree;
      files: FileStore;
      summaries: SummaryStore;
      searchIndex: SearchIndex;
    },
  ) {
    const client = deps.db.$client;
    this.firstRetainedDepthQuery = client
      .prepare<{ conversationId: string }, number | null>(
        `select min(depth) from (
           select min(depth) depth from messages where conversation_id = @conversationId and file_tokens > 0
           union all
           select min(depth) from messages where conversation_id = @conversationId and pinned = 1
         )`,
      )
      .pluck();
    this.retainedQuery = client.prepare<{ id: string; minDepth: number; modelId: string }, RetainedRow>(
      `with recursive path as (
         select id, parent_id, depth, role, tokens, file_tokens, pinned from messages where id = @id
         union all
         select m.id, m.parent_id, m.depth, m.role, m.tokens, m.file_tokens, m.pinned
         from path join messages m on m.id = path.parent_id where path.depth > @minDepth
       )
       select path.id, depth, role, tokens, file_tokens fileTokens, g.error ->> 'rejectedFileKind' rejectedFileKind,
         iif(pinned, (select text from messages where id = path.id), null) pinnedText
       from path left join generations g
         on role = 'assistant' and g.id = path.id and g.status = 'failed' and g.openrouter_model_id = @modelId
       where file_tokens > 0 or pinned or rejectedFileKind is not null
       order by depth desc`,
    );
  }

  /**
   * Reads the branch that ends at `leaf`, for sending `promptText` to the model `modelId`. A null `leaf` gives an empty
   * branch.
   */
  readBranch(leaf: MessageRow | null, modelId: string, promptText: string): Branch {
    const minDepth = leaf && this.firstRetainedDepthQuery.get({ conversationId: leaf.conversationId });
    const rows = leaf && typeof minDepth === "number" ? this.retainedQuery.all({ id: leaf.id, minDepth, modelId }) : [];
    const fileTokens = rows.reduce((sum, row) => sum + row.fileTokens, 0);
    return {
      retainedMessages: this.buildRetainedMessages(rows),
      fileTokens,
      iterateHistory: () => this.iterateHistory(leaf, fileTokens),
      findSummary: (firstDepth) => leaf && this.deps.summaries.find(leaf, firstDepth),
      findRelevantMessages: (firstDepth) => (leaf ? this.iterateRelevantMessages(leaf, firstDepth, promptText) : []),
    };
  }

  private *iterateRelevantMessages(leaf: MessageRow, firstDepth: number, promptText: string): Generator<MessageRow> {
    const { messageTree, searchIndex } = this.deps;
    for (const id of searchIndex.findRelevantMessageIds(promptText, leaf.conversationId, firstDepth)) {
      const message = messageTree.get(id);
      if (messageTree.isOnPath(message, leaf)) yield message;
    }
  }

  /**
   * Attaches files to `rows` (newest first) and sets `isRejected`. A host's error names only the file kind, so it is
   * attributed to the failed prompt's files of that kind, or to all earlier files of that kind if the prompt has none.
   */
  private buildRetainedMessages(rows: RetainedRow[]): RetainedMessage[] {
    if (rows.length === 0) return [];
    const filesByMessageId = this.deps.files.getAttachmentsByMessage(rows.map(({ id }) => id));
    const messages = rows.map(({ id, depth, role, tokens, pinnedText }) => {
      const files = (filesByMessageId.get(id) ?? []).map((file) => ({ ...file, isRejected: false }));
      return { id, depth, role, tokens, pinnedText, files };
    });
    for (const { depth, rejectedFileKind } of rows.filter((row) => row.rejectedFileKind)) {
      const findFiles = (minDepth: number) =>
        messages
          .filter((message) => message.depth >= minDepth && message.depth < depth)
          .flatMap(({ files }) => files.filter(({ kind }) => kind === rejectedFileKind));
      const promptFiles = findFiles(depth - 1);
      for (const file of promptFiles.length > 0 ? promptFiles : findFiles(0)) file.isRejected = true;
    }
    return messages;
  }

  /**
   * Yields the messages from `leaf` to the root. The database connection cannot write until the iterator is exhausted
   * or closed.
   */
  private *iterateHistory(leaf: MessageRow | null, branchFileTokens: number): Generator<HistoryMessage> {
    if (!leaf) return;
    let ancestorFileTokens = branchFileTokens;
    for (const {
      id,
      depth,
      role,
      text,
      tokens,
      fileTokens,
      ancestorTokenCount,
      createdAt,
    } of this.deps.messageTree.iterateAncestors(leaf.id)) {
      ancestorFileTokens -= fileTokens;
      yield {
        id,
        depth,
        role,
        text,
        tokens,
        createdAt,
        ancestorTextTokens: Math.max(0, ancestorTokenCount - ancestorFileTokens),
      };
    }
  }
}
