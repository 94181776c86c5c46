import type { EditableRequestText } from "@/protocol/approvals";
import { Button } from "@/ui/buttons";
import { applyTextareaChange } from "./line-endings";
import styles from "./xray.module.css";

interface ApprovalTextFieldProps {
  editableText: EditableRequestText;
  value: string;
  rowCount: number;
  onChange: (value: string) => void;
}

export function ApprovalTextField({ editableText, value, rowCount, onChange }: ApprovalTextFieldProps) {
  const { label, isJson, carried, text, original = text, suggestion } = editableText;
  return (
    <div className="stack" style={{ gap: 6 }}>
      <label className="stack" style={{ gap: 6 }}>
        <span className={`caption ${styles.fieldLabel}`}>
          {label}
          {carried && value === text && " · as you edited it before"}
        </span>
        <textarea
          dir="auto"
          rows={rowCount}
          placeholder={isJson ? "Removed from the request." : undefined}
          className={`inset field ${isJson ? styles.json : ""}`}
          value={value}
          onChange={({ target }) => onChange(applyTextareaChange(value, target.value))}
        />
      </label>
      {value !== original && (
        <>
          <div role="group" aria-label="Original" className={`inset ${styles.text}`}>
            <h3 className="caption">Original, not sent</h3>
            <pre tabIndex={0} className={styles.original}>
              {original}
            </pre>
          </div>
          <Button onClick={() => onChange(original)}>Discard this edit</Button>
        </>
      )}
      {suggestion !== undefined && value === original && (
        <>
          <p className="note">You edited this same text in another request. Here it goes unchanged.</p>
          <Button onClick={() => onChange(suggestion)}>Make that edit here too</Button>
        </>
      )}
    </div>
  );
}
