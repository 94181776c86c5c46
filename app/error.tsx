"use client";

import { ErrorPage } from "@/ui/error-page";

export default function PageError() {
  return (
    <ErrorPage message="This page hit a fault. Your conversations and drafts are kept." href="" actionLabel="Reload" />
  );
}
