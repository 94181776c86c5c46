import type { ConversationOptions } from "@/protocol/context";
import type { Attachment } from "@/protocol/files";
import { estimateTokens } from "@/protocol/token-estimate";
import type { ModelSelection } from "../catalog/model-selector";
import type { ConversationStore } from "../conversations/conversation-store";
import { getCumulativeTokenCount } from "../conversations/message-tree";
import type { MessageRow } from "../conversations/tables";
import type { FileStore } from "../files/file-store";
import type { ProjectStore } from "../projects/project-store";
import type { SettingsStore } from "../settings/settings-store";
import { getServerTimeZone } from "../usage/calendar";
import type { TokenCalibrator } from "../usage/token-calibrator";
import type { BranchReader } from "./branch-reader";
import type { ContextInput } from "./types";

export interface ContextRequest {
  conversationId: string;
  options: ConversationOptions;
  project?: { id: string; instructions: string };
  selection: ModelSelection;
  /** The parent message of the prompt, or null for a root prompt. */
  parent: MessageRow | null;
  text: string;
  files?: Attachment[];
  /** The time zone of the sending device. Defaults to the time zone in the settings, then to the server's. */
  timeZone?: string;
  /** The ids of the answers that `text` quotes. Set only for a merge request. */
  mergedIds?: string[];
}

/** Loads the input of `compileContext` from the database and the settings. */
export class ContextLoader {
  private readonly defaultTimeZone = getServerTimeZone();

  constructor(
    private readonly deps: {
      branchReader: BranchReader;
      conversations: ConversationStore;
      files: FileStore;
      projects: ProjectStore;
      settings: SettingsStore;
      calibration: TokenCalibrator;
    },
  ) {}

  load(request: ContextRequest): ContextInput {
    const { conversationId, options, project, selection, parent, text } = request;
    const { branchReader, settings, calibration, conversations, projects, files } = this.deps;
    const { instructions, memory, historyCapTokens, fileCapTokens, timeZone } = settings.current;
    const { fileTokens, ...branch } = branchReader.readBranch(parent, selection.model.id, text);
    const now = Date.now();
    return {
      ...selection,
      ...branch,
      historyCapTokens,
      fileCapTokens,
      ratio: calibration.getRatio(selection.model.id),
      timeZone: request.timeZone ?? timeZone ?? this.defaultTimeZone,
      startedAt: conversations.find(conversationId)?.createdAt ?? now,
      instructions: [instructions, project?.instructions ?? "", options.instructions ?? ""],
      memory: memory.map((note) => note.text),
      projectFiles: project ? projects.loadFiles(project.id) : [],
      prompt: {
        text,
        files: request.files ?? [],
        tokens: estimateTokens(text),
        depth: parent ? parent.depth + 1 : 0,
        ancestorTextTokens: parent ? Math.max(0, getCumulativeTokenCount(parent) - fileTokens) : 0,
        createdAt: now,
      },
      loadFile: (file) => files.load(file),
    };
  }
}
