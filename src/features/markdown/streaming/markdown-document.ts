import type { RootContent } from "mdast";
import { containsAnyLabel, addDefinedLabels } from "./labels";
import { OpenBlockParser, SLICE_CHARACTERS } from "./open-block-parser";

// Three times the length of the longest answer that the app requests. Longer text is rendered as plain text.
const MAX_DOCUMENT_CHARACTERS = 400_000;

/** Parses a streaming answer incrementally. A finalized block is parsed once and keeps its object identity. */
export class MarkdownDocument {
  private text = "";
  private finalizedSegments: { text: string; nodes: RootContent[] }[] = [];
  private openBlockParser: OpenBlockParser;
  private finalizedLabels: ReadonlySet<string> = new Set();
  private labels: ReadonlySet<string> = new Set();
  private isPlainText = false;

  /** Tests pass a small `elisionIntervalCharacters` to trigger elision on short inputs. */
  constructor(private readonly elisionIntervalCharacters?: number) {
    this.openBlockParser = new OpenBlockParser(elisionIntervalCharacters);
  }

  /**
   * Returns the blocks of `text`, or null if it must be rendered as plain text. Parsing is incremental if `text`
   * extends the previous argument.
   */
  update(text: string): RootContent[] | null {
    if (!text.startsWith(this.text)) Object.assign(this, new MarkdownDocument(this.elisionIntervalCharacters));
    this.isPlainText ||= text.length > MAX_DOCUMENT_CHARACTERS;
    try {
      for (let offset = this.text.length; offset < text.length && !this.isPlainText; offset += SLICE_CHARACTERS) {
        this.append(text.slice(offset, offset + SLICE_CHARACTERS));
      }
    } catch {
      this.isPlainText = true;
    }
    this.text = text;
    return this.isPlainText
      ? null
      : [...this.finalizedSegments.flatMap(({ nodes }) => nodes), ...this.openBlockParser.nodes];
  }

  private append(slice: string): void {
    this.openBlockParser.append(slice, this.finalizedLabels);
    this.applyLabels(addDefinedLabels(this.openBlockParser.nodes, this.finalizedLabels));
    const finalizedSegment = this.openBlockParser.takeFinalizedBlocks();
    if (!finalizedSegment) return;
    this.finalizedSegments.push(finalizedSegment);
    this.finalizedLabels = addDefinedLabels(finalizedSegment.nodes, this.finalizedLabels);
  }

  /**
   * Reparses the blocks that reference an added or removed label, because a later definition turns earlier brackets
   * into links.
   */
  private applyLabels(labels: ReadonlySet<string>): void {
    const changedLabels = [...labels, ...this.labels].filter((label) => labels.has(label) !== this.labels.has(label));
    this.labels = labels;
    if (changedLabels.length === 0) return;
    const reparseText = (text: string) => {
      const parser = new OpenBlockParser(this.elisionIntervalCharacters);
      parser.append(text, labels);
      return parser;
    };
    for (const segment of this.finalizedSegments)
      if (containsAnyLabel(segment.text, changedLabels)) segment.nodes = reparseText(segment.text).nodes;
    if (this.openBlockParser.hasElisions && containsAnyLabel(this.openBlockParser.text, changedLabels))
      this.openBlockParser = reparseText(this.openBlockParser.text);
  }
}
