import { Alert } from "./indicators";

/** Renders a full-page error `message` with one link, which loads `href` as a new document. */
export function ErrorPage({ message, href, actionLabel }: { message: string; href: string; actionLabel: string }) {
  return (
    <main
      className="visual-viewport"
      style={{ display: "grid", placeItems: "center", padding: 16, background: "var(--surface-page)" }}
    >
      <h1 className="visually-hidden">Problem</h1>
      <Alert
        actions={
          <a href={href} className="raised button">
            {actionLabel}
          </a>
        }
      >
        {message}
      </Alert>
    </main>
  );
}
