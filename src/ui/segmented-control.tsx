import { useId } from "react";
import styles from "./segmented-control.module.css";

interface SegmentedControlProps<Value> {
  label: string;
  options: readonly (readonly [Value, string])[];
  value: Value;
  onChange: (value: Value) => void;
  /** Called when the already selected option is clicked. */
  onReselect?: (value: Value) => void;
}

/** Renders a single-choice control. Uses native radio buttons, which provide arrow-key and screen reader support. */
export function SegmentedControl<Value>({ label, options, value, onChange, onReselect }: SegmentedControlProps<Value>) {
  const name = useId();
  return (
    <div role="radiogroup" aria-label={label} className={`inset ${styles.segmentedControl}`}>
      {options.map(([optionValue, text]) => (
        <label key={text} className={styles.segment}>
          <input
            type="radio"
            name={name}
            checked={optionValue === value}
            onChange={() => onChange(optionValue)}
            onClick={() => optionValue === value && onReselect?.(optionValue)}
          />
          {text}
        </label>
      ))}
    </div>
  );
}
