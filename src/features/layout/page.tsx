import type { ReactNode, UIEventHandler } from "react";
import styles from "./page.module.css";
import { TitleBar } from "./title-bar";

/** Layout for pages other than a conversation: a title bar above one scrolling column. */
export function Page({
  title,
  fixedHeader,
  onScroll,
  children,
}: {
  title: string;
  fixedHeader?: ReactNode;
  onScroll?: UIEventHandler;
  children: ReactNode;
}) {
  return (
    <>
      <TitleBar title={title} />
      {fixedHeader}
      <div className={`scroll-y ${styles.page}`} onScroll={onScroll}>
        <div className="stack">{children}</div>
      </div>
    </>
  );
}
