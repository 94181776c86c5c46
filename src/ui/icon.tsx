const ICON_PATHS = {
  menu: "M3 5h12M3 9h8M3 13h12",
  plus: "M9 3v12M3 9h12",
  close: "M4 4l10 10M14 4L4 14",
  check: "M3 10l4 4 8-9",
  copy: "M6 6h9v9H6zM3 12V3h9",
  refresh: "M15 3v4h-4M14.500 7A6 6 0 1 0 15 10",
  pin: "M6 3h6M7 3v5l-2 3h8l-2-3V3M9 11v5",
  activity: "M2 9h3l2-5 4 10 2-5h3",
  arrowUp: "M9 15V4M4 8l5-5 5 5",
  arrowDown: "M9 3v11M4 10l5 5 5-5",
  search: "M12 12l4 4M3 8a5 5 0 1 0 10 0A5 5 0 0 0 3 8",
  star: "M9 2.500l2 4.300 4.600.600-3.400 3.200.900 4.600L9 13l-4.100 2.200.900-4.600L2.400 7.400 7 6.800z",
  chevronLeft: "M11 3L5 9l6 6",
  chevronRight: "M7 3l6 6-6 6",
  sliders: "M5 3v12M13 3v12M3 11h4M11 6h4",
  stop: "M5 5h8v8H5z",
  more: "M3.500 9h.5M8.750 9h.5M14 9h.5",
  edit: "M3 15v-3l9-9 3 3-9 9zM10 5l3 3",
  archive: "M2.500 3.500h13v3h-13zM4 6.500v8h10v-8M7.500 9.500h3",
  image: "M2.500 3.500h13v11h-13zM3 13l4-4 3 3 2-2 3 3M11.500 6.500h.500",
  camera: "M2.500 6h3l1.500-2h4l1.500 2h3v8.500h-13zM7 10a2 2 0 1 0 4 0 2 2 0 0 0-4 0",
  bookmark: "M4 2.500h10v13l-5-3-5 3z",
  fork: "M5 3v12M5 11h4l4-4V3",
  list: "M3 4.500h.500M7 4.500h8M3 9h.500M7 9h8M3 13.500h.500M7 13.500h8",
  share: "M9 11V2.500M6 5l3-3 3 3M5.500 8H3.500v7.500h11V8h-2",
  globe:
    "M2.500 9a6.500 6.500 0 1 0 13 0 6.500 6.500 0 0 0-13 0M3 9h12M9 2.500c-3.500 3.500-3.500 9.500 0 13 3.500-3.500 3.500-9.500 0-13",
  columns: "M2.500 3.500h13v11h-13zM9 4v10",
  hourglass: "M4.500 2.500h9M4.500 15.500h9M5.500 3v2.500l7 7V15M12.500 3v2.500l-7 7V15",
  folder: "M2.500 4h4.500l1.500 2h7v8.500h-13z",
  merge: "M4 3v3l5 4 5-4V3M9 10v5",
  trash: "M3 5h12M7 5V3h4v2M5 5l.500 10h7L13 5",
};

export type IconName = keyof typeof ICON_PATHS;

export function Icon({ name, filled = false }: { name: IconName; filled?: boolean }) {
  return (
    <svg
      aria-hidden
      width={18}
      height={18}
      viewBox="0 0 18 18"
      fill={filled ? "currentColor" : "none"}
      stroke="currentColor"
      strokeWidth={1.6}
      strokeLinecap="square"
      style={{ flex: "none" }}
    >
      <path d={ICON_PATHS[name]} />
    </svg>
  );
}
