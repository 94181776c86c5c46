import type { Attachment } from "@/protocol/files";

export const getAttachmentUrl = ({ id }: Attachment) => `/api/files/${id}`;
