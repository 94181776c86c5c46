ALTER TABLE `conversations` ADD `imported_from` text;--> statement-breakpoint
ALTER TABLE `generations` ADD `imported_from` text;