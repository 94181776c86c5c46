import { type ComponentProps, type ReactNode, type SubmitEvent } from "react";
import { CopyButton } from "../sharing/copy-button";
import { Alert } from "@/ui/indicators";
import { Button } from "@/ui/buttons";
import styles from "./credentials.module.css";

export type FormValues = Record<string, string>;

/** Passes the values of its fields to `mutation` on submit, and renders the mutation's state. */
export function Form({
  submitLabel,
  mutation: { mutate, isPending, errorMessage },
  children,
}: {
  submitLabel: string;
  mutation: { mutate: (values: FormValues) => void; isPending: boolean; errorMessage?: string };
  children: ReactNode;
}) {
  const handleSubmit = (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    mutate(Object.fromEntries([...new FormData(event.currentTarget)].map(([name, value]) => [name, String(value)])));
  };
  return (
    <form className="stack" onSubmit={handleSubmit}>
      {children}
      {errorMessage && <Alert isLive>{errorMessage}</Alert>}
      <Button primary type="submit" disabled={isPending}>
        {submitLabel}
      </Button>
    </form>
  );
}

export const TextField = ({ label, ...props }: { label: string } & ComponentProps<"input">) => (
  <input required aria-label={label} placeholder={label} className="inset field" {...props} />
);

export function CopyableSecret({
  text,
  displayText = text,
  label,
}: {
  text: string;
  displayText?: string;
  label: string;
}) {
  return (
    <div className="inset row">
      <code className={`mono grow ${styles.codes}`}>{displayText}</code>
      <CopyButton text={text} label={label} />
    </div>
  );
}
