import ReactMarkdown from "react-markdown";
import styles from "./model-picker.module.css";

// The description is untrusted third-party Markdown, so links and images are excluded from the rendered elements.
const ALLOWED_ELEMENTS = ["p", "strong", "em", "code", "ul", "ol", "li"];

export default function ModelDescription({ markdown }: { markdown: string }) {
  return (
    <div className={`stack note ${styles.description}`}>
      <ReactMarkdown allowedElements={ALLOWED_ELEMENTS} unwrapDisallowed>
        {markdown}
      </ReactMarkdown>
    </div>
  );
}
