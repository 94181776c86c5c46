import type { Definition } from "mdast";
import { createContext, use, type ReactNode } from "react";
import type { Citation } from "@/protocol/generation";
import { Icon } from "@/ui/icon";
import styles from "./prose.module.css";

export type LinkTarget = Pick<Definition, "url" | "title">;

/** The answer's link definitions, by identifier. */
export const LinkDefinitionsContext = createContext<Record<string, LinkTarget | undefined>>({});

export const EMPTY_CITATIONS: Citation[] = [];
/** The answer's citations, which its text references by 1-based index, as in `[1]`. */
export const CitationsContext = createContext(EMPTY_CITATIONS);

type LinkDestination = { target: LinkTarget } | { identifier: string };

const useLinkTarget = (destination: LinkDestination) =>
  "target" in destination ? destination.target : use(LinkDefinitionsContext)[destination.identifier];

/**
 * Parses `href` if it is an absolute http, https or mailto URL. Relative URLs are rejected because they would resolve
 * to the app's own routes.
 */
export function parseSafeUrl(href: string | undefined): URL | undefined {
  return href && /^(https?:\/\/|mailto:)/i.test(href) && URL.canParse(href) ? new URL(href) : undefined;
}

export function Link({ children, ...destination }: LinkDestination & { children: ReactNode }) {
  const target = useLinkTarget(destination);
  if (!target || !parseSafeUrl(target.url)) return children;
  return (
    <a href={target.url} title={target.title ?? undefined} target="_blank" rel="noreferrer">
      <CitationsContext value={EMPTY_CITATIONS}>{children}</CitationsContext>
    </a>
  );
}

/**
 * Renders a data URL as an image and a remote image as a link. Loading a remote image automatically would leak any data
 * that the model put in its URL to the host.
 */
export function MarkdownImage({ alt, ...destination }: LinkDestination & { alt: string }) {
  const imageUrl = useLinkTarget(destination)?.url ?? "";
  if (/^data:image\/(png|jpeg|gif|webp);base64,/.test(imageUrl)) return <img src={imageUrl} alt={alt} />;
  const url = parseSafeUrl(imageUrl);
  if (!url?.host) return alt;
  return (
    <a href={url.href} target="_blank" rel="noreferrer" className={`raised ${styles.imageLink}`}>
      <Icon name="image" />
      <span className="truncate">{alt || "Image"}</span>
      <span className="mono muted truncate">{url.host}</span>
    </a>
  );
}

export function FootnoteReference({ identifier, label }: { identifier: string; label: string }) {
  const scrollToFootnote = (referenceElement: Element) =>
    referenceElement
      .closest("article")
      ?.querySelector(`[data-footnote="${CSS.escape(identifier)}"]`)
      ?.scrollIntoView({ block: "center" });
  return (
    <sup>
      <button
        type="button"
        aria-label={`Note ${label}`}
        className={styles.footnoteReference}
        onClick={(event) => scrollToFootnote(event.currentTarget)}
      >
        {label}
      </button>
    </sup>
  );
}

export const CITATION_MARKER_PATTERN = /(\[[1-9]\d?\])/;

export function TextWithCitations({ text }: { text: string }) {
  const citations = use(CitationsContext);
  if (citations.length === 0) return text;
  return text.split(CITATION_MARKER_PATTERN).map((segment, index, segments) => {
    // A no-break space before a citation marker prevents the marker from starting a line.
    if (index % 2 === 0) return index < segments.length - 1 ? segment.replace(/ $/, "\u00a0") : segment;
    const citation = citations[Number(segment.slice(1, -1)) - 1];
    if (!citation) return segment;
    return (
      <span key={index} className={styles.citation}>
        <Link target={citation}>{segment}</Link>
      </span>
    );
  });
}
