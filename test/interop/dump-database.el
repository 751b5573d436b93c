;;; dump-database.el --- Saves what Org-roam indexes in ROAM_FOLDER, as JSON  -*- lexical-binding: t -*-

(setq org-roam-directory (getenv "ROAM_FOLDER")
      org-roam-db-location (getenv "ROAM_DATABASE"))
(require 'json)
(require 'org-roam)

(defvar warnings nil)
(advice-add 'display-warning :override (lambda (_type message &rest _) (push message warnings)))
(org-roam-db-sync)

(defun rows (query) (vconcat (mapcar #'vconcat (org-roam-db-query query))))

(let ((coding-system-for-write 'utf-8))
  (write-region
   (json-encode `((warnings . ,(vconcat warnings))
                  (nodes . ,(rows [:select [id title level file] :from nodes]))
                  (tags . ,(rows [:select [node-id tag] :from tags]))
                  (aliases . ,(rows [:select [node-id alias] :from aliases]))
                  (refs . ,(rows [:select [node-id type ref] :from refs]))
                  (links . ,(rows [:select [source dest] :from links :where (= type "id")]))))
   nil (getenv "ROAM_RESULT")))
