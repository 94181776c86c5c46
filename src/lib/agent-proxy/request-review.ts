import type { PendingRequestContent, EditableRequestText, TextEdit } from "@/protocol/approvals";
import { getArrayAtPath, parseJson } from "@/protocol/json";
import { compactJson, indentJson } from "@/protocol/json-tokens";
import type { ApiFormatName } from "@/protocol/xray";
import { AppError } from "../core/errors";
import { findTurnStart, readHistory } from "../api-formats/history";
import { createSpanFinder } from "../api-formats/json-splice";
import { restoreWhitespace } from "../api-formats/json-whitespace";
import { RequestBody } from "../api-formats/request-body";
import { decryptReplacement, encryptReplacement } from "./edit-encryption";
import { listEditTargets, type EditTarget, type ElementTarget } from "./edit-targets";
import { listAttachments, type RequestAttachment } from "./request-attachments";
import { applyEdits, deriveEdits, type RequestEdits } from "./request-edits";
import type { SavedEdit } from "./saved-edit-store";

export interface Approval {
  /** The approved request body. It is the original `RequestBody` instance if nothing was edited. */
  body: RequestBody;
  editsToSave: Required<SavedEdit>[];
}

/** A request together with the edits saved for its thread. Creating one parses the whole request. */
export class RequestReview {
  private readonly source: string;
  private readonly findSpan;
  private readonly elements: ElementTarget[];
  private readonly targets: EditTarget[];
  /** Saved edits whose `positionHash` matches a target in this request. */
  private readonly matchedEdits: RequestEdits = new Map();
  /**
   * Saved edits whose `originalHash` matches but whose position does not, as after a compaction. Never applied
   * automatically.
   */
  private readonly suggestions: RequestEdits = new Map();
  private hasInferredPosition = false;

  constructor(
    private readonly formatName: ApiFormatName,
    private readonly body: RequestBody,
    savedEdits: SavedEdit[],
  ) {
    this.source = body.bytes.toString();
    this.findSpan = createSpanFinder(this.source);
    this.elements = listEditTargets(formatName, body.parse());
    this.targets = this.elements.flatMap((element) => [element, ...element.texts]);
    const targetsByOriginal = Map.groupBy(this.targets, ({ originalHash }) => originalHash);
    for (const [originalHash, edits] of Map.groupBy(savedEdits, (edit) => edit.originalHash))
      this.matchEdits(edits, targetsByOriginal.get(originalHash) ?? []);
    for (const element of this.elements.filter((element) => this.matchedEdits.has(element)))
      for (const text of element.texts) {
        this.matchedEdits.delete(text);
        this.suggestions.delete(text);
      }
  }

  /**
   * Returns the request with its saved edits applied. Returns undefined if approval is required: a position was
   * inferred, or the request contains a value from which text was removed at a position that matches no saved edit.
   */
  applyCertainEdits(): RequestBody | undefined {
    const mayRevealRemovedText = [...this.suggestions].some(
      ([{ text }, replacement]) => text === undefined || !replacement.includes(text),
    );
    return this.hasInferredPosition || mayRevealRemovedText ? undefined : this.applySavedEdits();
  }

  applySavedEdits(): RequestBody {
    return this.createBody(applyEdits(this.source, this.matchedEdits));
  }

  /**
   * Returns the editable texts: the newest messages first, then earlier messages that have a saved edit, then the
   * system prompt.
   */
  listTexts(): EditableRequestText[] {
    const hasSavedEdit = (target: EditTarget) => this.matchedEdits.has(target) || this.suggestions.has(target);
    const listSection = (section: EditTarget["section"]) =>
      this.elements
        .filter((element) => element.section === section)
        .flatMap((element): EditTarget[] => (hasSavedEdit(element) ? [element] : element.texts));
    return [
      ...listSection("newest").reverse(),
      ...listSection("earlier").filter(hasSavedEdit),
      ...listSection("system"),
    ].map((target) => this.describeTarget(target));
  }

  describeContent(): PendingRequestContent {
    const parsedBody = this.applySavedEdits().parse();
    const history = readHistory(this.formatName, parsedBody);
    return {
      texts: this.listTexts(),
      attachments: listAttachments(history).map(({ base64: _, ...attachment }) => attachment),
      earlierMessageCount: history.slice(0, findTurnStart(history)).filter(({ role }) => role !== "system").length,
      toolCount: getArrayAtPath(parsedBody, "tools").length,
    };
  }

  /** Returns the attachment at `index` in the `attachments` of `describeContent()`. */
  findAttachment(index: number): RequestAttachment | undefined {
    return listAttachments(readHistory(this.formatName, this.applySavedEdits().parse()))[index];
  }

  formatJson(): string {
    return indentJson(applyEdits(this.source, this.matchedEdits));
  }

  /**
   * Builds an approval in which `textEdits` override the saved edits. An edit that restores the original discards the
   * saved edit.
   */
  approveTexts(textEdits: TextEdit[]): Approval {
    const edits = new Map(this.matchedEdits);
    const listedPaths = new Set(this.listTexts().map(({ path }) => path.join("/")));
    for (const { path, text } of textEdits) {
      const target = this.findListedTarget(path.join("/"), listedPaths);
      const replacement = target.text === undefined ? compactJson(text) : text;
      if (replacement === this.getOriginal(target)) edits.delete(target);
      else edits.set(target, replacement);
    }
    return this.createApproval(this.createBody(applyEdits(this.source, edits)), edits);
  }

  /** Builds an approval from `json`, an edited copy of `formatJson()`. */
  approveJson(json: string): Approval {
    if (parseJson(json) === undefined) throw new AppError("INVALID_REQUEST", "The edited request is not valid JSON.");
    const editedJson = restoreWhitespace(applyEdits(this.source, this.matchedEdits), json);
    return this.createApproval(this.createBody(editedJson), deriveEdits(this.elements, this.source, editedJson));
  }

  /** Adds `edits` to `matchedEdits` or `suggestions`. All `edits` and `targets` have the same `originalHash`. */
  private matchEdits(edits: SavedEdit[], targets: EditTarget[]): void {
    const editsByPosition = new Map(edits.map((edit) => [edit.positionHash, edit]));
    for (const target of targets) {
      const replacement = editsByPosition.get(target.positionHash)?.replacement ?? null;
      if (replacement !== null) this.matchedEdits.set(target, decryptReplacement(replacement, target.normalizedValue));
    }
    if (targets.some(({ positionHash }) => editsByPosition.has(positionHash))) return;

    const { replacement = null, positionHash } = edits.findLast((edit) => edit.replacement !== null) ?? {};
    if (replacement === null) return;
    // An edit without a `positionHash` is prefilled if exactly one target matches, and then requires approval.
    const isInferred = positionHash === undefined && targets.length === 1;
    for (const target of targets.filter(({ section }) => section !== "newest")) {
      const text = positionHash === undefined ? replacement : decryptReplacement(replacement, target.normalizedValue);
      (isInferred ? this.matchedEdits : this.suggestions).set(target, text);
      this.hasInferredPosition ||= isInferred;
    }
  }

  private findListedTarget(path: string, listedPaths: Set<string>): EditTarget {
    // A string member, such as `system`, is both an element and its only text.
    const candidates = listedPaths.has(path) ? this.targets.filter((target) => target.path.join("/") === path) : [];
    const target =
      candidates.find((candidate) => this.matchedEdits.has(candidate) || this.suggestions.has(candidate)) ??
      candidates.at(-1);
    if (!target) throw new AppError("INVALID_REQUEST", `The request has no editable text at "${path.slice(0, 200)}".`);
    return target;
  }

  private getOriginal({ path, text }: EditTarget): string {
    if (text !== undefined) return text;
    const { start, end } = this.findSpan(path);
    return compactJson(this.source.slice(start, end));
  }

  private describeTarget(target: EditTarget): EditableRequestText {
    const isJson = target.text === undefined;
    const formatText = (text: string | undefined) => (isJson && text ? indentJson(text) : text);
    const originalText = formatText(this.getOriginal(target)) ?? "";
    const replacement = formatText(this.matchedEdits.get(target));
    return {
      path: target.path,
      label: target.label,
      isJson,
      text: replacement ?? originalText,
      carried: replacement !== undefined,
      original: replacement === undefined ? undefined : originalText,
      suggestion: formatText(this.suggestions.get(target)),
    };
  }

  private createBody(source: string): RequestBody {
    return source === this.source ? this.body : new RequestBody(Buffer.from(source));
  }

  private createApproval(body: RequestBody, edits: RequestEdits): Approval {
    // Throws if an edit to an element's JSON is malformed.
    body.parse();
    const reviewedTargets = new Set([...edits.keys(), ...this.matchedEdits.keys(), ...this.suggestions.keys()]);
    const editsToSave = Array.from(reviewedTargets, (target) => {
      const { positionHash, originalHash, normalizedValue } = target;
      const text = edits.get(target);
      return {
        positionHash,
        originalHash,
        replacement: text === undefined ? null : encryptReplacement(text, normalizedValue),
      };
    });
    return { body, editsToSave };
  }
}
