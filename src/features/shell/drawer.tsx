import { Sheet } from "@/ui/sheet";
import { closeDrawer, useDrawer } from "@/client/stores/drawer-store";
import Sidebar from "./sidebar";

export default function Drawer() {
  const { isOpen } = useDrawer();
  return (
    <Sheet title="Conversations" variant="side" open={isOpen} onClose={closeDrawer}>
      <Sidebar onNavigate={closeDrawer} />
    </Sheet>
  );
}
