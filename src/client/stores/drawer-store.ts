import { create } from "zustand";

export const useDrawer = create(() => ({ isOpen: false }));
export const openDrawer = () => useDrawer.setState({ isOpen: true });
export const closeDrawer = () => useDrawer.setState({ isOpen: false });
