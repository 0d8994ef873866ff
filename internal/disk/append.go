package disk

import "os"

// Append adds data to the end of a regular file, which it creates if need be.
// It never follows a link.
func (f Files) Append(path string, data []byte) error {
	file, _, err := f.openRegular(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|NoFollow)
	if err != nil {
		return err
	}
	if err = f.before("write", path); err == nil {
		_, err = file.Write(data)
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}
