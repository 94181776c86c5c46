import type { AlignType, List, PhrasingContent, RootContent, Table, TableCell } from "mdast";
import { createContext, memo, use, type ReactNode } from "react";
import { CodeBlock } from "./code/code-block";
import { groupContainers, hasDetailsTag } from "./containers";
import { Formula } from "./formula";
import { markAfterLayout } from "@/ui/layout-marker";
import { CITATION_MARKER_PATTERN, TextWithCitations, FootnoteReference, Link, MarkdownImage } from "./links";
import styles from "./prose.module.css";
import { getPlainText } from "./streaming/partial-syntax";
import { isLineBreakTag } from "./syntax/html-tags";

const BLOCKS_PER_CHUNK = 6;
const NODES_PER_CHUNK = 32;
const ITEMS_PER_LIST = 100;
const ROWS_PER_BODY = 32;
const MARKER_CHARACTER_EM = 0.5;
const BLOCK_PARENT_TYPES = ["blockquote", "listItem", "footnoteDefinition"];

// Matches a GitHub alert marker, such as `[!NOTE]`, at the start of a blockquote.
const ALERT_PATTERN = /^\[!(NOTE|TIP|INFO|IMPORTANT|WARNING|CAUTION|DANGER)\]\s*([^]*)/;

interface NestingProps {
  /** True for a direct child of the root. Each such block gets `dir="auto"`. */
  isTopLevel?: boolean;
}

const TableColumnsContext = createContext<{ align: AlignType[]; isHeader: boolean }>({ align: [], isHeader: false });

// A finalized node keeps its object identity across parses, so `memo` renders it once.
const MarkdownNode = memo(function MarkdownNode({ node, isTopLevel }: NestingProps & { node: RootContent }) {
  return renderNode(node, isTopLevel ? "auto" : undefined);
});

const renderNodeList = (nodes: RootContent[], isTopLevel?: boolean) =>
  nodes.map((node, index) =>
    node.type === "text" && !CITATION_MARKER_PATTERN.test(node.value) ? (
      node.value
    ) : (
      <MarkdownNode key={index} node={node} isTopLevel={isTopLevel} />
    ),
  );

const NodeChunk = memo(
  function NodeChunk({ nodes, isTopLevel }: NestingProps & { nodes: RootContent[] }) {
    return isTopLevel ? (
      <div ref={markAfterLayout} data-blocks className={styles.blockChunk}>
        {renderNodeList(nodes, isTopLevel)}
      </div>
    ) : (
      renderNodeList(nodes)
    );
  },
  (previousProps, nextProps) =>
    previousProps.nodes.length === nextProps.nodes.length &&
    previousProps.nodes.every((node, index) => node === nextProps.nodes[index]),
);

/**
 * Renders `nodes` in memoized chunks, so that React skips finalized nodes a chunk at a time. Top-level chunks are also
 * skipped by the browser's layout.
 */
export function renderNodes(nodes: RootContent[], isTopLevel?: boolean): ReactNode[] {
  const chunkSize = isTopLevel ? BLOCKS_PER_CHUNK : NODES_PER_CHUNK;
  const groupedNodes = isTopLevel ? groupContainers(nodes) : nodes;
  const elements: ReactNode[] = isTopLevel ? [] : renderNodeList(nodes.slice(0, chunkSize));
  for (let startIndex = elements.length; startIndex < groupedNodes.length; startIndex += chunkSize) {
    elements.push(
      <NodeChunk
        key={startIndex}
        nodes={groupedNodes.slice(startIndex, startIndex + chunkSize)}
        isTopLevel={isTopLevel}
      />,
    );
  }
  return elements;
}

// A cell's minimum width grows with its text length up to this limit, so that a sentence does not wrap after every
// word.
const MAX_CELL_MIN_WIDTH_EM = 15;

function TableRow({ cells }: { cells: TableCell[] }) {
  const { align, isHeader } = use(TableColumnsContext);
  const Cell = isHeader ? "th" : "td";
  return (
    <tr>
      {align.map((alignment, columnIndex) => {
        // GFM discards cells beyond the header's column count, so their content is appended to the last column.
        const columnCells = cells.slice(columnIndex, columnIndex === align.length - 1 ? undefined : columnIndex + 1);
        const nodes = columnCells.flatMap(({ children }, index): PhrasingContent[] =>
          index > 0 ? [{ type: "text", value: " | " }, ...children] : children,
        );
        const minWidth = `${Math.min(MAX_CELL_MIN_WIDTH_EM, Math.round(getPlainText(nodes).length / 4))}em`;
        return (
          <Cell key={columnIndex} style={{ textAlign: alignment ?? undefined, minWidth }}>
            {renderNodes(hasDetailsTag(nodes) ? groupContainers([{ type: "paragraph", children: nodes }]) : nodes)}
          </Cell>
        );
      })}
    </tr>
  );
}

const tableColumnsCache = new Map<string, { align: AlignType[]; isHeader: boolean }>();

/**
 * Returns a cached context value for the table's columns. A new object would re-render every row whenever a row is
 * appended.
 */
function getTableColumns({ align }: Table, isHeader: boolean) {
  const cacheKey = `${isHeader} ${align?.length} ${align?.join()}`;
  const columns = tableColumnsCache.get(cacheKey) ?? { align: align ?? [], isHeader };
  tableColumnsCache.set(cacheKey, columns);
  return columns;
}

/**
 * Renders `rows` as `<tbody>` elements of `ROWS_PER_BODY` rows, so that the browser can reuse the layout of the full
 * ones.
 */
function renderTableBodies(rows: RootContent[]): ReactNode {
  return Array.from({ length: Math.ceil(rows.length / ROWS_PER_BODY) }, (_, chunkIndex) => (
    <tbody key={chunkIndex}>
      <NodeChunk nodes={rows.slice(chunkIndex * ROWS_PER_BODY, (chunkIndex + 1) * ROWS_PER_BODY)} />
    </tbody>
  ));
}

/**
 * Renders a list as consecutive list elements of `ITEMS_PER_LIST` items, so that the browser can skip the layout of the
 * full ones.
 */
function renderList({ ordered, start, children }: List, dir: "auto" | undefined): ReactNode {
  const Tag = ordered ? "ol" : "ul";
  const digitCount = ordered ? String((start ?? 1) + children.length - 1).length : 0;
  // A list marker consists of its digits, a period and a space. The default padding fits two digits.
  const style = digitCount > 2 ? { paddingInlineStart: `${(digitCount + 2) * MARKER_CHARACTER_EM}em` } : undefined;
  return Array.from({ length: Math.ceil(children.length / ITEMS_PER_LIST) }, (_, chunkIndex) => {
    const firstItemNumber = (start ?? 1) + chunkIndex * ITEMS_PER_LIST;
    return (
      <Tag
        key={chunkIndex}
        dir={dir}
        style={style}
        start={ordered && firstItemNumber !== 1 ? firstItemNumber : undefined}
        ref={chunkIndex > 0 ? markAfterLayout : undefined}
        className={chunkIndex > 0 ? styles.listContinuation : undefined}
      >
        {renderNodes(children.slice(chunkIndex * ITEMS_PER_LIST, (chunkIndex + 1) * ITEMS_PER_LIST))}
      </Tag>
    );
  });
}

function renderNode(node: RootContent, dir: "auto" | undefined): ReactNode {
  const childElements =
    "children" in node && node.type !== "list" && node.type !== "table" && node.type !== "tableRow"
      ? renderNodes(BLOCK_PARENT_TYPES.includes(node.type) ? groupContainers(node.children) : node.children)
      : undefined;
  switch (node.type) {
    case "paragraph": {
      const [firstChild, ...remainingChildren] = node.children;
      const [, alertType, alertText = ""] = (firstChild?.type === "text" && ALERT_PATTERN.exec(firstChild.value)) || [];
      if (!alertType) return <p dir={dir}>{childElements}</p>;
      return (
        <p dir={dir}>
          <span className={`caption ${styles.alert}`}>{alertType}</span>
          {renderNodes([{ type: "text", value: alertText }, ...remainingChildren])}
        </p>
      );
    }
    case "heading": {
      const Heading = `h${node.depth}` as const;
      return <Heading dir={dir}>{childElements}</Heading>;
    }
    case "blockquote":
      return <blockquote dir={dir}>{childElements}</blockquote>;
    case "list":
      return renderList(node, dir);
    case "listItem":
      if (typeof node.checked !== "boolean") return <li>{childElements}</li>;
      return (
        <li className={styles.task}>
          <span role="img" aria-label={node.checked ? "Done" : "Not done"} data-checked={node.checked || undefined} />
          {childElements}
        </li>
      );
    case "table":
      return (
        <div dir={dir} tabIndex={0} data-scroll-x className={`scroll-x ${styles.table}`}>
          <table>
            <thead>
              <TableColumnsContext value={getTableColumns(node, true)}>
                {renderNodes(node.children.slice(0, 1))}
              </TableColumnsContext>
            </thead>
            <TableColumnsContext value={getTableColumns(node, false)}>
              {renderTableBodies(node.children.slice(1))}
            </TableColumnsContext>
          </table>
        </div>
      );
    case "tableRow":
      return <TableRow cells={node.children} />;
    case "code":
      if (node.lang === "math" && !node.data?.isUnclosed) return <Formula tex={node.value} display />;
      return (
        <CodeBlock
          code={node.value}
          language={node.lang ?? ""}
          incompletePart={node.data?.isUnclosed ? (node.data.isLastLineComplete ? "block" : "line") : undefined}
        />
      );
    case "math":
      return (
        <div>
          <Formula tex={node.value} display />
          {renderNodes(groupContainers(node.data?.trailingNodes ?? []))}
        </div>
      );
    case "inlineMath":
      return <Formula tex={node.value} display={node.data?.display ?? false} />;
    case "text":
      return <TextWithCitations text={node.value} />;
    case "thematicBreak":
      return <hr />;
    case "strong":
      return <strong>{childElements}</strong>;
    case "emphasis":
      return <em>{childElements}</em>;
    case "delete":
      return <del>{childElements}</del>;
    case "inlineCode":
      return <code>{node.value.replaceAll("\n", " ")}</code>;
    case "break":
      return <br />;
    // An `html` node other than a line break is an unpaired tag, and is rendered as text.
    case "html":
      return isLineBreakTag(node.value) ? <br /> : node.value;
    case "inlineElement":
      return <node.tagName>{childElements}</node.tagName>;
    case "details":
      return (
        <details dir={dir}>
          <summary>{node.summary.length > 0 ? renderNodes(node.summary) : "Details"}</summary>
          {childElements}
        </details>
      );
    case "link":
      return <Link target={node}>{childElements}</Link>;
    case "linkReference":
      return <Link identifier={node.identifier}>{childElements}</Link>;
    case "image":
      return <MarkdownImage target={node} alt={node.alt ?? ""} />;
    case "imageReference":
      return <MarkdownImage identifier={node.identifier} alt={node.alt ?? ""} />;
    case "footnoteReference":
      return <FootnoteReference identifier={node.identifier} label={node.label ?? node.identifier} />;
    case "footnoteDefinition":
      return (
        <div dir={dir} data-footnote={node.identifier} className={styles.footnote}>
          <span className="mono accent">{node.label}</span>
          <div className="grow">{childElements}</div>
        </div>
      );
    case "caret":
      return <span className={styles.caret} />;
    default:
      return null;
  }
}
