package engine

import (
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
)

// ReadFolder reads the policy folder at the root of fsys. It drops byte order marks and ends all lines
// with "\n". It leaves out hidden folders, and files of no known kind.
//
// Its error is [Findings] for a file that is past a limit, or that is left out although it looks like
// part of the folder.
func ReadFolder(fsys fs.FS) (Folder, error) {
	r := folderReader{fsys: fsys, folder: Folder{}}
	if err := fs.WalkDir(fsys, ".", r.visit); err != nil {
		return nil, err
	}
	if err := r.findings.Err(); err != nil {
		return nil, err
	}
	return r.folder.clean()
}

// commonNames are also those of other files, such as a JSON Schema for editors. One of Cedar's has this member.
var commonNames = map[string]string{"schema.json": `"entityTypes"`, "entity.json": `"uid"`}

type folderReader struct {
	fsys        fs.FS
	folder      Folder
	size, links int
	findings    Findings
}

func (r *folderReader) visit(name string, entry fs.DirEntry, err error) error {
	if err != nil || name == "." {
		return err
	}
	hidden := strings.HasPrefix(path.Base(name), ".")
	switch {
	case entry.IsDir() && hidden:
		return fs.SkipDir
	case entry.IsDir():
		return nil
	case !hidden && linksToFolder(r.fsys, name, entry):
		return r.follow(name)
	case hidden || kindOf(name) == otherFile:
		if message := r.strayFile(name); message != "" && !r.findings.full() {
			r.findings = append(r.findings, Finding{File: name, Message: "would not be read: " + message})
		}
		return nil
	}
	// One byte more than the limit is enough to refuse the file.
	if r.folder[name], err = readFile(r.fsys, name, MaxFileBytes+1); err != nil {
		return err
	}
	if !strings.Contains(r.folder[name], commonNames[name]) {
		delete(r.folder, name)
	}
	r.size += len(r.folder[name])
	return checkFolderSize(len(r.folder), r.size).Err()
}

// follow reads a linked folder that lies within the policy folder, as those of a Kubernetes volume do.
func (r *folderReader) follow(name string) error {
	target, err := fs.ReadLink(r.fsys, name)
	if r.links++; r.links > MaxFolderLinks {
		return Findings{{File: name, Message: "too many links to folders; does one lead back to itself?"}}
	}
	if err != nil || filepath.IsAbs(target) || !filepath.IsLocal(path.Join(path.Dir(name), target)) {
		return Findings{{File: name, Message: "would not be read: links to folders are followed only within the policy folder, and not in a git revision"}}
	}
	return fs.WalkDir(r.fsys, name, r.visit)
}

// linksToFolder reports whether an entry is a symbolic link to a folder. Links in a git revision cannot
// be resolved, so there a name without an extension counts as a folder's.
func linksToFolder(fsys fs.FS, name string, entry fs.DirEntry) bool {
	if entry.Type().IsRegular() {
		return false
	}
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return name == "tests" || name == "properties"
	}
	return info.IsDir() || !info.Mode().IsRegular() && path.Ext(name) == ""
}

func readFile(fsys fs.FS, name string, limit int64) (string, error) {
	if info, err := fs.Stat(fsys, name); err == nil && !info.Mode().IsRegular() {
		return "", Findings{{File: name, Message: "not a regular file"}}
	}
	file, err := fsys.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit))
	return string(data), err
}
