package local

import (
	"errors"
	"io/fs"
	"os"
	"os/user"
	"runtime"
	"strconv"
	"syscall"
)

// accountFor returns the account under which PostgreSQL, which refuses root, uses the folder dir.
// It is nil when our own will do.
func accountFor(dir string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	if runtime.GOOS != "linux" {
		return nil, errors.New("PostgreSQL does not run as root: use an ordinary account")
	}
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); ok && owner.Uid != 0 {
		return &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}, nil
	}

	// The folder is new, or root copied it here.
	found, err := user.Lookup("postgres")
	if err != nil {
		found, err = user.Lookup("nobody")
	}
	if err != nil {
		return nil, errors.New("PostgreSQL does not run as root, and there is no account postgres or nobody to run it under")
	}
	uid, uidErr := strconv.ParseUint(found.Uid, 10, 32)
	gid, gidErr := strconv.ParseUint(found.Gid, 10, 32)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return nil, err
	}
	account := &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return account, giveTo(account, dir)
}

// giveTo makes account, unless it is nil, the owner of dir and all in it. dir comes last, so that
// its owner tells whether the work was finished.
func giveTo(account *syscall.Credential, dir string) error {
	if account == nil {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	uid, gid := int(account.Uid), int(account.Gid)
	err = fs.WalkDir(root.FS(), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		return root.Lchown(name, uid, gid)
	})
	if err != nil {
		return err
	}
	return os.Chown(dir, uid, gid)
}
