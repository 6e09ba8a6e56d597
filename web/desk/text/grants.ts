// The words of granted folders, and of agents' changes to files, in every language.
const en = {
  'ask.diff': 'Lines added: {added} · removed: {removed}',
  'may.upload': 'Upload files',
  'may.files.read': 'Read granted files',
  'may.files.write': 'Change granted files',
  'will.folder.grant': 'grant a file or folder',
  'did.folder.grant': 'granted a file or folder',
  'did.folder.withdraw': 'withdrew a file or folder',
  'did.browser.upload': 'selected files to upload',
  'did.browser.download': 'downloaded a file',
  'did.files.write': 'wrote a file',
  'did.files.edit': 'edited a file',
  'did.files.mkdir': 'made a folder',
  'did.files.move': 'moved a file or folder',
  'did.files.delete': 'deleted a file or folder',
  'did.files.restore': 'restored a file',
};

const zh: typeof en = {
  'ask.diff': '新增 {added} 行 · 删除 {removed} 行',
  'may.upload': '上传文件',
  'may.files.read': '读取已授权的文件',
  'may.files.write': '修改已授权的文件',
  'will.folder.grant': '授权文件或文件夹',
  'did.folder.grant': '授权了文件或文件夹',
  'did.folder.withdraw': '收回了文件或文件夹',
  'did.browser.upload': '选择了要上传的文件',
  'did.browser.download': '下载了文件',
  'did.files.write': '写入了文件',
  'did.files.edit': '编辑了文件',
  'did.files.mkdir': '创建了文件夹',
  'did.files.move': '移动了文件或文件夹',
  'did.files.delete': '删除了文件或文件夹',
  'did.files.restore': '恢复了文件',
};

const ko: typeof en = {
  'ask.diff': '{added}줄 추가 · {removed}줄 삭제',
  'may.upload': '파일 업로드',
  'may.files.read': '허용된 파일 읽기',
  'may.files.write': '허용된 파일 변경',
  'will.folder.grant': '파일 또는 폴더 허용',
  'did.folder.grant': '파일 또는 폴더 허용',
  'did.folder.withdraw': '파일 또는 폴더 허용 취소',
  'did.browser.upload': '업로드할 파일 선택',
  'did.browser.download': '파일 다운로드',
  'did.files.write': '파일 쓰기',
  'did.files.edit': '파일 편집',
  'did.files.mkdir': '폴더 만들기',
  'did.files.move': '파일 또는 폴더 이동',
  'did.files.delete': '파일 또는 폴더 삭제',
  'did.files.restore': '파일 복원',
};

export const grants = { en, zh, ko };
