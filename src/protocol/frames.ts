export const PREVIEW_FRAME_PATH = "/frames/page.html";
