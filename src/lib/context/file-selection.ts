import type { Attachment } from "@/protocol/files";
import { TOKENS_PER_MESSAGE } from "@/protocol/token-estimate";
import type { ContextPlan } from "./context-plan";
import {
  FileAllocator,
  getLabelTokens,
  isIncluded,
  MAX_BYTE_LIMIT,
  STRICT_BYTE_LIMIT,
  type FileAllocation,
  type FileLimits,
  type FileSize,
} from "./file-allocator";
import type { ContextInput, RetainedMessage } from "./types";

const PIN_WRAPPER_TOKENS = 20;

type FilePolicy = Omit<FileLimits, "availableTokens">;

const PRIORITY_POLICY: FilePolicy = { byteLimit: MAX_BYTE_LIMIT, capPolicy: "exempt" };

/** Returns the token cost of the placeholders that replace `files` in a message when they are omitted. */
export const getPlaceholderTokens = (files: Attachment[]) => files.reduce((sum, file) => sum + getLabelTokens(file), 0);

const getPinTokens = ({ tokens, files }: RetainedMessage) =>
  tokens + TOKENS_PER_MESSAGE + PIN_WRAPPER_TOKENS + getPlaceholderTokens(files);

/** Adds files and pinned messages to `plan`. Each method uses the token budget that remains after the earlier calls. */
export class FileSelector {
  private readonly allocator: FileAllocator;
  /** The tokens and bytes available to one additional pinned message. */
  private pinCapacity: FileSize = { tokens: 0, bytes: 0 };

  constructor(
    private readonly input: ContextInput,
    private readonly plan: ContextPlan,
  ) {
    this.allocator = new FileAllocator(input);
  }

  /** Adds the prompt's files even if they exceed the context window, so that the caller can reject the request. */
  selectPromptFiles(): void {
    const { plan } = this;
    const { files } = this.input.prompt;
    plan.promptFiles = files.map((file) => this.allocate(file, PRIORITY_POLICY, -Infinity));
    plan.sizes.prompt += getPlaceholderTokens(
      plan.promptFiles.filter((file) => !isIncluded(file)).map(({ file }) => file),
    );
    for (const allocation of plan.promptFiles)
      this.upgrade(allocation, PRIORITY_POLICY, this.getReservedHistoryTokens(4));
  }

  /** Adds the project's files, reserving a quarter of `plan.limitTokens` for the conversation. */
  selectProjectFiles(): void {
    const { plan } = this;
    const policy: FilePolicy = { byteLimit: STRICT_BYTE_LIMIT, capPolicy: "ignored" };
    const reservedTokens = plan.limitTokens / 4;
    plan.projectFiles = this.input.projectFiles.map((file) => this.allocate(file, policy, reservedTokens));
    for (const allocation of plan.projectFiles) this.upgrade(allocation, policy, reservedTokens);
  }

  selectPinnedMessages(): void {
    const { plan } = this;
    for (const message of this.input.retainedMessages) {
      if (message.pinnedText === null || !plan.tryAdd("pinned", getPinTokens(message))) continue;
      plan.pinTokens.set(message.id, getPinTokens(message));
      plan.branchFiles.set(
        message.id,
        message.files.map((file) => this.allocate(file, PRIORITY_POLICY, 0)),
      );
    }
    for (const allocation of [...plan.branchFiles.values()].flat())
      this.upgrade(allocation, PRIORITY_POLICY, this.getReservedHistoryTokens(8));
    this.pinCapacity = { tokens: plan.availableTokens, bytes: MAX_BYTE_LIMIT - this.allocator.usedBytes };
  }

  /**
   * Adds the remaining files of the branch, newest first, at any depth. Files at `lastExchangeDepth` or deeper are
   * exempt from the file cap. The newest files have priority over all older history; other files reserve an eighth of
   * `plan.limitTokens` for it.
   */
  selectBranchFiles(lastExchangeDepth: number): void {
    const { plan, input } = this;
    const messages = input.retainedMessages.filter(({ files }) => files.length > 0);
    const pendingUpgrades: { allocation: FileAllocation; policy: FilePolicy }[] = [];
    for (const [index, { id, depth, files }] of messages.entries()) {
      if (plan.branchFiles.has(id)) continue;
      const isNewest = index === 0 && input.prompt.files.length === 0;
      const policy: FilePolicy = {
        byteLimit: isNewest ? MAX_BYTE_LIMIT : STRICT_BYTE_LIMIT,
        capPolicy: depth >= lastExchangeDepth ? "exempt" : "enforced",
      };
      const allocations = files.map((file) =>
        this.allocate(file, policy, isNewest ? 0 : this.getReservedHistoryTokens(8)),
      );
      plan.branchFiles.set(id, allocations);
      pendingUpgrades.push(...allocations.map((allocation) => ({ allocation, policy })));
    }
    for (const { allocation, policy } of pendingUpgrades)
      this.upgrade(allocation, policy, this.getReservedHistoryTokens(8));
  }

  /**
   * Returns whether pinning `message` would include its file `allocation`, or upgrade that file from text to an upload.
   */
  canIncludeByPinning(message: RetainedMessage, allocation: FileAllocation): boolean {
    const cause = allocation.exclusion?.cause;
    if (message.pinnedText !== null || cause === undefined || cause === "unusable") return false;
    const needsUpgrade = isIncluded(allocation);
    const sizes = (this.plan.branchFiles.get(message.id) ?? []).map(({ minSize, uploadRepresentation }) =>
      needsUpgrade && uploadRepresentation
        ? {
            tokens: uploadRepresentation.tokens + uploadRepresentation.headroomTokens,
            bytes: uploadRepresentation.bytes,
          }
        : minSize,
    );
    const reservedTokens = getPinTokens(message) + (needsUpgrade ? this.getReservedHistoryTokens(8) : 0);
    return (
      sizes.reduce((sum, { tokens }) => sum + tokens, reservedTokens) <= this.pinCapacity.tokens &&
      sizes.reduce((sum, { bytes }) => sum + bytes, 0) <= this.pinCapacity.bytes
    );
  }

  /**
   * Returns the tokens to reserve for history text: its full size, at most `historyCapTokens` and `plan.limitTokens /
   * divisor`.
   */
  private getReservedHistoryTokens(divisor: number): number {
    const { prompt, historyCapTokens } = this.input;
    return Math.min(prompt.ancestorTextTokens, historyCapTokens, this.plan.limitTokens / divisor);
  }

  private allocate(file: Attachment, policy: FilePolicy, reservedTokens: number): FileAllocation {
    const { plan } = this;
    const allocation = this.allocator.allocate(file, {
      ...policy,
      availableTokens: plan.availableTokens - reservedTokens,
    });
    plan.sizes.files += allocation.tokens;
    return allocation;
  }

  private upgrade(allocation: FileAllocation, policy: FilePolicy, reservedTokens: number): void {
    const headroomTokens = allocation.uploadRepresentation?.headroomTokens ?? 0;
    const availableTokens = this.plan.availableTokens - reservedTokens - headroomTokens;
    const addedTokens = this.allocator.upgradeToUpload(allocation, { ...policy, availableTokens });
    this.plan.sizes.files += addedTokens;
    if (allocation.upload) this.plan.headroomTokens += headroomTokens;
  }
}
